//! Reports as files and in words.

use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::Report;
use tensormark_report::stats::{Interval, Verdict};
use tensormark_suite::limits;
use tensormark_testing::scripted_host::{Noise, ScriptedHost, contenders, mixed_ns, plan};
use tensormark_view::export::Export;
use tensormark_view::export::markdown::escape;
use tensormark_view::words;

const HOSTILE: [&str; 5] =
    ["<img src=x onerror=alert(1)>", "=1+1", "a|b", "two\nlines, \"quoted\"", "層 @team"];

pub fn hostile_report() -> Report {
    let mut suite = plan(&contenders(&[("a", 0.0), ("-b", 25.0)]), HOSTILE.len()).suite;
    suite.cases.iter_mut().zip(HOSTILE).for_each(|(case, name)| case.name = Some(name.into()));
    ScriptedHost::new(1, Noise::QUIET, mixed_ns).run(&suite.plan().unwrap())
}

pub fn text(export: Export, report: &Report) -> String {
    String::from_utf8(export.write(report)).unwrap()
}

#[test]
fn names_stay_text_in_markdown() {
    let markdown = text(Export::Markdown, &hostile_report());
    for cell in ["| &lt;img src=x onerror=alert(1)&gt; |", "| a\\|b |", "| two lines, \"quoted\" |"] {
        assert!(markdown.contains(cell), "{cell} in {markdown}");
    }
    assert!(!markdown.contains('<') && !markdown.contains("@team"));
    assert!(
        markdown.contains("**a is fastest in all 5 cases.**") && markdown.contains("- Browser: scripted")
    );
}

#[test]
fn markdown_leaves_numbers_bare_and_starts_no_list() {
    let escaped = ["0.33", "-1.5", "1. first", "2)", "- item", "---"].map(escape);
    assert_eq!(escaped, ["0.33", "-1.5", "1\\. first", "2\\)", "\\- item", "\\---"]);
}

#[test]
fn names_stay_text_in_csv_and_numbers_stay_whole() {
    let report = hostile_report();
    let bytes = Export::Csv.write(&report);
    let rows: Vec<std::collections::HashMap<String, String>> =
        csv::Reader::from_reader(&bytes[..]).deserialize().map(Result::unwrap).collect();
    let names: Vec<_> = rows.iter().step_by(2).map(|row| row["case"].as_str()).collect();
    assert_eq!(names, [HOSTILE[0], "'=1+1", HOSTILE[2], HOSTILE[3], HOSTILE[4]]);
    assert_eq!((rows[1]["contender"].as_str(), rows[1]["verdict"].as_str()), ("'-b", "slower"));
    assert_eq!(rows[1]["ratio"].parse(), Ok(report.cases[0].results[1].ratio.unwrap().estimate));
}

#[test]
fn a_report_survives_json_as_any_editor_saves_it() {
    let report = hostile_report();
    let json = text(Export::Json, &report);
    assert_eq!(Report::parse(&json).unwrap(), report);
    assert_eq!(Report::parse(&format!("\u{feff}{}", json.replace('\n', "\r\n"))).unwrap(), report);
}

#[test]
fn a_damaged_or_later_report_says_so() {
    let mut report = hostile_report();
    let json = text(Export::Json, &report);
    assert!(Report::parse(&json[..json.len() / 2]).unwrap_err().position.is_some());
    assert!(
        Report::parse(r#"{ "format": 3, "cases": 7 }"#).unwrap_err().message.contains("update tensormark")
    );
    report.cases[3].results.pop();
    assert_eq!(Report::parse(&text(Export::Json, &report)).unwrap_err().field, "cases[3].results");
}

#[test]
fn a_verdict_reads_one_way_with_the_digits_that_it_earned() {
    let ratio = |estimate, lower, upper| Interval { estimate, lower, upper };
    assert_eq!(words::verdict(Verdict::Faster, ratio(0.8, 0.75, 0.85)), "1.25× faster (1.18 to 1.33)");
    assert_eq!(words::verdict(Verdict::Slower, ratio(12.34, 10.1, 15.2)), "12.3× slower (10.1 to 15.2)");
    assert_eq!(words::interval(ratio(1.0012, 0.9951, 1.0074)), "1.001 (0.995 to 1.007)");
    assert_eq!(words::interval(ratio(1.5, 0.0, f64::INFINITY)), "1.5 (too few samples to bound)");
    assert_eq!([words::duration(1_234_567.0), words::bytes(4_200_000)], ["1.23 ms", "4.20 MB"]);
}

#[test]
fn a_module_file_is_read_whole_or_refused() {
    let module = ModuleFile { glue: "let wasm_bindgen;".into(), wasm: (0..=255).collect() };
    let text = module.to_text();
    assert_eq!(ModuleFile::parse(&text), Ok(module));
    assert!(ModuleFile::parse(&text[..text.len() - 9]).unwrap_err().contains("truncated"));
    assert!(
        ModuleFile::parse(&text.replacen("protocol ", "protocol 9", 1)).unwrap_err().contains("protocol 9")
    );
    assert!(ModuleFile::parse("alert(1)").unwrap_err().contains("not a module"));
}

#[test]
fn the_most_values_that_a_report_keeps_fit_the_limit_for_opening_it() {
    let size = |values: usize| {
        let mut report = hostile_report();
        report.cases[0].results[0].output = Some(vec![(-f64::MIN_POSITIVE).into(); values]);
        Export::Json.write(&report).len()
    };
    let largest = size(1) + (size(2) - size(1)) * limits::KEPT_VALUES as usize;
    assert!(largest < limits::REPORT_FILE_BYTES, "{largest}");
}
