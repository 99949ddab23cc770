//! The page, as a user meets it.

use std::fs;

use miniz_oxide::deflate::compress_to_vec;
use serde_json::{Value, json};
use tensormark::report::Report;
use tensormark::report::export::Export;

use crate::support::{Family, Page, Server, dist};

/// Calls a function of page.js.
fn call(page: &Page, function: &str, argument: Value) -> Value {
    let source = include_str!("page.js").replace("export ", "");
    page.script(&format!("{source}; return {function}(arguments[0])"), &[argument])
}

/// Presses Run and waits. The milliseconds to the first numbers, the first verdict and the end.
pub fn run(page: &Page) -> Value {
    call(page, "run", Value::Null)
}

pub fn measure() {
    sizes();
    let site = crate::support::copy_of_site();
    let server = Server::isolated(site.path(""));
    let show = |what: &str, ms: Value| {
        let ms = serde_json::from_value(ms.clone()).unwrap_or_else(|_| vec![ms.as_f64().unwrap()]);
        println!("{what}: {ms:.0?} ms");
    };

    let page = Page::open(Family::Chromium, &server.url);
    show("usable after loading", call(&page, "usable", Value::Null));
    show("default suite: first numbers, first verdict, all done", run(&page));
    let report = page.exported();
    page.press("Suite");
    show("cancel", call(&page, "cancel", json!(1500)));

    page.press("Suite");
    let case = |size| format!("[[cases]]\nname = 'layer number {size}'\nop = 'relu'\ninputs = [[{size}]]\n");
    page.write_suite(&format!("name = 'Five hundred'\n{}", (1..=500).map(case).collect::<String>()));
    show("a key in the text, with 500 cases", call(&page, "type", json!("#text")));
    page.press("Form");
    page.click("[id='cases[0]']");
    page.find("[id='cases[0].name']");
    show("a key in the form", call(&page, "type", json!("[id='cases[0].name']")));

    site.write("large.json", Export::Json.write(&thousand_rows(&report)));
    page.reload();
    page.press("Suite");
    show("opening 1,000 rows", call(&page, "drop", json!("large.json")));
    drop(page);

    let (from_cli, _) = crate::run(&report.suite, &[]);
    let gap = |(page, cli): (Option<f64>, Option<f64>)| Some(100.0 * (page? / cli? - 1.0));
    let medians = |report: &Report| report.rows().map(|row| row.result().median_ns).collect::<Vec<_>>();
    let gaps: Vec<f64> = medians(&report).into_iter().zip(medians(&from_cli)).filter_map(gap).collect();
    println!("the page's medians over the CLI's: {gaps:+.1?}%");
}

fn sizes() {
    for file in fs::read_dir(dist()).unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let packed = compress_to_vec(&fs::read(file.path()).unwrap(), 9);
        println!("{}: {:.0} kB compressed", file.file_name().display(), packed.len() as f64 / 1e3);
    }
}

fn thousand_rows(report: &Report) -> Report {
    let cases = report.cases.iter().cycle().take(1000usize.div_ceil(report.suite.contenders.len()));
    let mut large = Report { cases: cases.cloned().collect(), ..report.clone() };
    large.cases.iter_mut().enumerate().for_each(|(index, case)| case.name += &format!(" {index}"));
    large
}
