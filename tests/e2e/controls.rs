//! Choosing what runs and for how long: `check`, `--engine`, `--margin`, the time limit and Keep measuring.

use tensormark_report::{Report, Status};

use crate::support::{Family, Page, Sandbox, Server, dist, module_text};

#[test]
fn check_gives_answers_and_no_times() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.tensormark(&["check", "known-faults-f32", "-o", "report.json"]);
    outcome.exits(1).says("6 of 9 answers are right; candle is wrong in 3 cases").says("Failed on 3 rows");
    let report = sandbox.report("report.json");
    assert!(report.answers_only && report.rows().all(|row| row.result().timed_calls == 0));
    assert!(!outcome.stdout.contains("Time") && !outcome.stdout.contains("undecided"), "{}", outcome.stdout);
    sandbox.tensormark(&["show", "report.json"]).exits(0).says("6 right, 3 wrong.");

    let flags = ["--engine", "flex", "--engine", "ndarray", "--fail-on", "regression"];
    let outcome = sandbox.tensormark(&[&["check", "known-faults-f32"], &flags[..]].concat());
    outcome.exits(0).says("All 6 answers are right.");
}

#[test]
fn flags_replace_the_contenders_and_the_margin() {
    let suite = "contenders = [{ engine = 'burn-flex', module = 'absent.js' }]
        cases = [{ op = 'matmul', inputs = [[4, 32], [32, 8]] }]";
    let flags = ["--engine", "candle:f16", "--engine", "candle:q8_0", "--margin", "100"];
    let (report, _) = Sandbox::new().run(suite, &flags, 0);
    assert_eq!(report.contenders(), ["candle f16", "candle q8_0"]);
    assert_eq!(report.suite.margin_percent, 100.0);
    assert!(report.rows().all(|row| row.result().median_ns.is_some()));
}

fn many_cases() -> String {
    "[[cases]]\nop = 'relu'\ninputs = [[65536]]\n".repeat(2000)
}

#[test]
fn a_limit_that_is_too_short_says_so_early_and_passes_no_gate() {
    let flags = ["--time-limit", "6", "--engine", "candle", "--engine", "candle", "--fail-on", "regression"];
    let (report, outcome) = Sandbox::new().run(&many_cases(), &flags, 3);
    assert_eq!(outcome.stderr.matches("more than the limit of 6 s").count(), 1, "{}", outcome.stderr);
    outcome.says("The time limit of 6 s ended the run");
    assert!(report.rows().any(|row| row.result().status == Status::Cancelled));
}

#[test]
fn the_page_checks_answers_and_takes_a_time_limit() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    page.write_suite("cases = [{ op = 'relu', inputs = [['n']], sweep = { n = [8, 16] } }]");
    page.press("Check answers");
    assert!(page.exported().answers_only);
    assert_eq!(page.text("#answer"), "All 6 answers are right.");
    assert_eq!(page.count(".col-median, .results svg, .results select"), 0);
    page.press("History");
    page.wait_for_text(".answer-line", "All 6 answers are right.");

    page.press("Suite");
    page.write_suite(&many_cases());
    page.type_into("#time-limit", "0");
    page.wait_for_text(".time-limit", "above 0");
    page.fill("#time-limit", "");
    page.type_into("#time-limit", "30.5");
    page.press("Run");
    page.wait_for_text(".answer", "more than the limit of 30.5 s");
    page.press("Cancel");
}

fn blocks(report: &Report) -> usize {
    report.cases[0].copies.len()
}

#[test]
fn keep_measuring_adds_to_the_saved_run_and_loses_nothing() {
    let (server, sandbox) = (Server::isolated(dist()), Sandbox::new());
    let module = sandbox.write("mine.js", module_text("candle"));
    // An empty custom section makes it another build.
    let mut other = tensormark_protocol::module_file::ModuleFile::parse(&module_text("candle")).unwrap();
    other.wasm.extend([0, 1, 0]);
    let other = sandbox.write("other.js", other.to_text());
    let page = Page::open(Family::Chromium, &server.url);
    let pick = |file| {
        page.choose_file(".hero-notes input", file);
        page.wait_for_text(".notice", "will run in this tab");
    };
    // With no margin, a tie stays undecided. Of three, a false verdict on one leaves the case open.
    let mine = "{ engine = 'candle', module = 'mine.js' }";
    page.write_suite(&format!(
        "margin_percent = 0\ncontenders = [{mine}, {mine}, {mine}]\ncases = [{{ op = 'relu', inputs = [[4096]] }}]"
    ));
    pick(&module);
    page.press("Run");
    let first = page.exported();

    page.press("Keep measuring");
    page.wait_for_text(".job", "s left");
    page.reload();
    assert_eq!(page.exported(), first);

    page.press("Keep measuring");
    pick(&other);
    page.press("Keep measuring");
    page.wait_for_text(".notice", "it measured another build of mine.js");
    pick(&module);
    page.press("Keep measuring");
    page.wait_for_text(".job", "s left");
    page.press("Cancel");
    let cancelled = page.exported();
    assert!(cancelled.complete && cancelled.cases == first.cases);

    page.press("Keep measuring");
    let last = page.exported();
    assert!(last.complete && blocks(&last) > blocks(&first));
    assert!(last.cases[0].results[0].samples_ns.starts_with(&first.cases[0].results[0].samples_ns));
    page.press("History");
    page.press("Open");
    assert_eq!(page.exported(), last);
    page.press("History");
    page.find(".entry");
    assert_eq!(page.count(".entry"), 1);
}
