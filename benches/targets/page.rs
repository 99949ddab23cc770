//! The page, as a user meets it.

use std::fs;

use miniz_oxide::deflate::compress_to_vec;
use serde_json::{Value, json};
use tensormark_report::Report;
use tensormark_report::stats::median;
use tensormark_suite::{Format, Suite};

use crate::support::{Family, Page, Server, dist};

/// Calls a function of page.js with a list of arguments.
pub fn call(page: &Page, function: &str, arguments: Value) -> Value {
    let source = include_str!("page.js").replace("export ", "");
    page.script(&format!("{source}; return {function}(...arguments[0])"), &[arguments])
}

/// Presses Run and waits. The milliseconds to the first numbers, the first verdict and the end.
pub fn run(page: &Page) -> Value {
    call(page, "run", json!([]))
}

pub fn report_of(suite: &Suite, server: &Server, family: Family) -> Report {
    let page = Page::open(family, &server.url);
    page.write_suite(&suite.to_text(Format::Toml));
    page.press("Run");
    wait_for_the_end(&page);
    page.exported()
}

/// In steps, since a driver gives up on a long request. Quick polling would disturb the job.
pub fn wait_for_the_end(page: &Page) {
    while call(page, "ends", json!([60_000])) != true {}
}

/// One time or several, in milliseconds.
pub fn show(what: &str, ms: Value) {
    let ms = serde_json::from_value(ms.clone()).unwrap_or_else(|_| vec![ms.as_f64().unwrap()]);
    println!("{what}: {} ms", ms.iter().map(|ms| format!("{ms:.0}")).collect::<Vec<_>>().join(", "));
}

pub fn measure() {
    sizes();
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    show("usable after loading", call(&page, "usable", json!([])));
    show("default suite: first numbers, first verdict, all done", run(&page));
    let report = page.exported();
    let reaches =
        report.rows().filter_map(|row| row.result().ratio).map(|it| (it.upper / it.lower).sqrt() - 1.0);
    println!("its median interval: ±{:.1}%", 100.0 * median(reaches));
    page.press("Suite");
    show("cancel", call(&page, "cancel", json!([1500])));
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
