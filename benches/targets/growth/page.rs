//! The time of each action on the page, up to the next paint.

use serde_json::{Value, json};
use tensormark::link;
use tensormark_view::export::Export;

use super::{HUNT_S, Workload, inputs};
use crate::page::{call, show};
use crate::support::{Family, Page, Server};

const SAVED_RUNS: usize = 20;

pub fn measure(workload: &Workload) {
    let server = Server::isolated(workload.folder.path(""));
    for measure in [editing, reading, remembering, running] {
        let page = Page::open(Family::Chromium, &server.url);
        page.find("button.run");
        measure(&page, workload);
        println!("page, its memory after those: {:.0} MB", crate::renderer_megabytes());
    }
}

fn time(page: &Page, what: &str, function: &str, arguments: Value) {
    show(&format!("page, {what}"), call(page, function, arguments));
}

fn editing(page: &Page, Workload { folder, .. }: &Workload) {
    time(page, "opening the suite", "drop", json!(["suite.toml", ".notice"]));
    page.click("[id='cases[0]']");
    page.find("[id='cases[0].name']");
    time(page, "a key in the form", "type", json!(["[id='cases[0].name']"]));
    time(page, "showing the text", "press", json!(["Text", "#text"]));
    time(page, "a key in the text", "type", json!(["#text"]));
    page.script("navigator.clipboard.writeText = async () => {}", &[]);
    time(page, "copying a link", "press", json!(["Copy link", ".notice"]));
    page.press("Form");
    page.press("Dismiss");
    time(page, "opening a link", "follow", json!([link::fragment(&folder.read("suite.toml")).unwrap()]));
    page.press("Dismiss");
    time(page, "importing the model", "drop", json!(["model.onnx", "details.note, .notice button + button"]));
}

fn reading(page: &Page, _: &Workload) {
    time(page, "opening the report", "drop", json!(["report.json", "tr.result"]));
    time(page, "sorting", "click", json!(["th.col-median button", "[aria-sort]"]));
    time(page, "a key in the filter", "type", json!(["input[type=search]"]));
    page.press("Show all");
    time(page, "another baseline", "choose", json!([".toolbar select", 1]));
    time(page, "opening a row", "click", json!(["tr.result", ".row-details"]));
    for label in ["JSON", "Markdown", "CSV", "Bundles (zip)"] {
        time(page, &format!("downloading {label}"), "press", json!([label, "main"]));
    }
    page.download(".zip");
    page.press("Suite");
    call(page, "drop", json!(["report.json", "tr.result"]));
    page.press("History");
    page.wait_until("document.querySelectorAll('.entry').length === 2");
    page.script("document.querySelectorAll('.entry input').forEach((it) => it.click())", &[]);
    time(page, "two runs side by side", "press", json!(["Compare two", ".plain-table"]));
    page.press("History");
    page.find(".entry");
    time(page, "reopening from the history", "press", json!(["Open", "tr.result"]));
}

fn remembering(page: &Page, Workload { folder, factor }: &Workload) {
    folder.write("small.json", Export::Json.write(&inputs::report(&folder.report("report.json"), 18)));
    let runs = SAVED_RUNS * factor;
    for _ in 0..runs {
        call(page, "drop", json!(["small.json", "tr.result"]));
        call(page, "press", json!(["Suite", "button.run"]));
    }
    time(
        page,
        &format!("listing {runs} runs"),
        "press",
        json!(["History", format!(".entry:nth-of-type({runs})")]),
    );
}

fn running(page: &Page, Workload { factor, .. }: &Workload) {
    for (what, suite) in inputs::runs(*factor) {
        page.write_suite(&suite);
        show(&format!("page, running {what}"), crate::page::run(page)[2].clone());
        page.press("Suite");
    }
    page.press("Tools");
    page.fill(".whole-number input", &(HUNT_S * factor).to_string());
    page.press("Hunt");
    crate::page::wait_for_the_end(page);
    println!("page, hunting: {}", page.text(".hunted .row-title"));
}
