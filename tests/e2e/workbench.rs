//! The page, as a user drives it.

use std::fs;

use serde_json::json;
use tensormark::link;
use tensormark_report::{Report, Status};

use crate::history::start_long_run;
use crate::support::{Family, Page, Sandbox, Server, dist, module_text, repository};

const TINY: &str = "name = 'Tiny'
contenders = [{ engine = 'burn-flex' }, { engine = 'candle' }]
benchmark = { benchmark_timeout_s = 0.3 }
[[cases]]
op = 'matmul'
inputs = [[16, 16], [16, 16]]
";
const HOSTILE_NAMES: [&str; 3] = ["<img src=x onerror=alert(1)>", "=1+1", "a|b"];

fn open(family: Family) -> (Page, Server) {
    let server = Server::isolated(dist());
    (Page::open(family, &server.url), server)
}

pub fn field(path: &str) -> String {
    format!("[id='{path}']")
}

#[track_caller]
fn wait_for_value(page: &Page, css: &str, part: &str) {
    page.wait_until(&format!("document.querySelector({})?.value.includes({})", json!(css), json!(part)));
}

pub fn run_tiny(page: &Page) -> Report {
    page.write_suite(TINY);
    page.press("Run");
    let report = page.exported();
    assert!(report.complete && report.cases[0].results.iter().all(|result| result.status == Status::Ok));
    report
}

#[track_caller]
fn assert_accessible(page: &Page) {
    let axe = fs::read_to_string(repository().join("node_modules/axe-core/axe.min.js")).unwrap();
    let check = "return window.axe.run().then(({ violations }) => violations
        .filter((it) => ['serious', 'critical'].includes(it.impact)).map((it) => [it.id, it.nodes[0].html]))";
    page.script(&axe, &[]);
    for theme in ["light", "dark"] {
        page.script("document.documentElement.dataset.theme = arguments[0]", &[theme.into()]);
        assert_eq!(page.script(check, &[]), json!([]), "{theme}");
    }
}

#[test]
fn form_and_text_stay_in_step_through_errors_a_preset_and_a_reload() {
    let (page, _server) = open(Family::Chromium);
    let (case, shape) = (field("cases[0]"), field("cases[0].inputs[0].shape"));
    page.click(&case);
    page.fill(&shape, "");
    page.type_into(&shape, "7x384");
    page.wait_for_text(&case, "7×384");
    wait_for_value(&page, &shape, "7x384");
    page.type_into(&shape, "x?");
    page.wait_for_text(".remark.problem", "is not a size");
    assert_accessible(&page);

    page.reload();
    page.click(&case);
    wait_for_value(&page, &shape, "7x384x?");
    page.press("Text");
    page.wait_for_text("#text-problems", "line 16, column 11");
    assert_accessible(&page);
    page.click(".preset option[value='resnet18']");
    wait_for_value(&page, "#text", "ResNet-18");
    page.press("Go back");
    wait_for_value(&page, "#text", "7x384x?");
    assert_eq!(page.console_errors(), [""; 0]);
}

#[test]
fn a_run_is_exported_named_reopened_and_deleted() {
    let (page, _server) = open(Family::Chromium);
    let case = |name| format!("[[cases]]\nname = '{name}'\nop = 'relu'\ninputs = [[64]]\n");
    page.write_suite(&(TINY.to_owned() + &HOSTILE_NAMES.map(case).concat()));
    page.press("Run");
    let report = page.exported();
    HOSTILE_NAMES.iter().for_each(|name| page.wait_for_text(".results table", name));
    assert_eq!(page.count("main img"), 0);
    assert_accessible(&page);

    for (label, export) in
        ["Markdown", "CSV", "Bundles (zip)"].into_iter().zip(&tensormark_view::export::Export::ALL[1..])
    {
        page.press(label);
        assert!(fs::read(page.download(export.extension())).unwrap() == export.write(&report), "{label}");
    }
    page.script(
        "[...document.querySelectorAll('button')].find((it) => it.textContent.includes('SVG')).click()",
        &[],
    );
    let svg = fs::read_to_string(page.download(".svg")).unwrap();
    assert!(svg.contains("&lt;img") && !svg.contains("<img"));

    page.fill(".run-name", "Before the patch");
    page.wait_until("new Promise((done) => setTimeout(() => done(true), 300))");
    page.press("History");
    page.wait_for_text(".entry", "Before the patch");
    page.reload();
    page.press("History");
    page.press("Open");
    assert_eq!(page.exported(), report);
    page.press("History");
    page.script("window.confirm = () => true", &[]);
    page.press("Delete");
    page.wait_for_text("main", "No runs have been saved");
    assert_eq!(page.console_errors(), [""; 0]);
}

#[test]
fn a_cancel_and_a_reload_both_keep_the_finished_rows() {
    let (page, _server) = open(Family::Chromium);
    for stop in [|page: &Page| page.press("Cancel"), Page::reload] {
        page.press("Suite");
        start_long_run(&page);
        stop(&page);
        page.wait_for_text(".run-head", "the finished rows are kept");
        assert_eq!(page.exported().cases[0].results[1].status, Status::Unsupported);
    }
    page.press("History");
    page.wait_until("document.querySelectorAll('.entry').length === 2");
}

#[test]
fn a_link_shows_its_suite_and_code_comes_only_from_a_picked_file() {
    let (page, server) = open(Family::Chromium);
    page.write_suite(&TINY.replace("engine = 'candle'", "engine = 'candle', module = 'mine.js'"));
    page.script("navigator.clipboard.writeText = async (text) => { window.copied = text }", &[]);
    page.press("Copy link");
    let url = page.wait_until("window.copied");
    assert!(link::suite_text(url.as_str().unwrap().strip_prefix(&server.url).unwrap()).unwrap().is_ok());
    drop(page);

    let page = Page::open(Family::Chromium, url.as_str().unwrap());
    page.wait_for_text("h1", "Tiny");
    assert_eq!((page.count("button.run:disabled"), page.count(".job")), (1, 0));
    let sandbox = Sandbox::new();
    page.choose_file(".hero-notes input", &sandbox.write("mine.js", module_text("candle")));
    page.press("Run");
    assert_eq!(page.exported().cases[0].results[1].status, Status::Ok);

    page.goto(&format!("{}#suite=1.AAAA", server.url));
    page.wait_for_text(".notice", "cut short or damaged");
}

#[test]
fn a_format_1_database_and_report_open() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &format!("{}icon.svg", server.url));
    let fixture = fs::read_to_string(repository().join("tests/fixtures/database-format-1.json")).unwrap();
    let fill = "const { version, stores } = JSON.parse(arguments[0]), request = indexedDB.open('tensormark', version);
        request.onupgradeneeded = () => Object.entries(stores).forEach(([name, records]) => {
            const store = request.result.createObjectStore(name);
            records.forEach(([key, value]) => store.put(value, key));
        });
        return new Promise((done) => { request.onsuccess = () => done(request.result.close()) });";
    page.script(fill, &[fixture.into()]);
    page.goto(&server.url);
    page.press("History");
    page.click(".entry:has(.badge) button");
    page.wait_for_text(".results table", "square");

    page.press("History");
    page.choose_file("input[type=file]", &repository().join("tests/fixtures/report-format-1.json"));
    wait_for_value(&page, ".run-name", "report-format-1.json");
    page.press("History");
    page.wait_until("document.querySelectorAll('.entry').length === 3");
    page.click(".entry:first-child input");
    page.click(".entry:last-child input");
    page.press("Compare two");
    page.wait_for_text("h1", "side by side");
    assert_accessible(&page);
}

#[test]
fn storage_that_is_full_or_refused_offers_the_download() {
    let (page, _server) = open(Family::Chromium);
    let cdp = |params| json!({ "cmd": "Storage.overrideQuotaForOrigin", "params": params });
    let origin = page.script("return location.origin", &[]);
    page.session.post("goog/cdp/execute", cdp(json!({ "origin": origin, "quotaSize": 1 }))).unwrap();
    let report = run_tiny(&page);
    page.wait_for_text(".notice", "did not save the run");
    page.click(".notice button");
    assert_eq!(Report::parse(&fs::read_to_string(page.download(".json")).unwrap()).unwrap(), report);

    page.script(
        "IDBFactory.prototype.open = () => { throw new DOMException('denied', 'SecurityError') }",
        &[],
    );
    page.press("Run again");
    page.wait_for_text(".notice", "denied");
    page.wait_until("!document.querySelector('.job')");
}

#[test]
fn a_model_is_imported_once_its_dimensions_are_sized() {
    // A protobuf field of under 128 bytes.
    let part = |number: u8, parts: &[&[u8]]| {
        [vec![number << 3 | 2, parts.concat().len() as u8], parts.concat()].concat()
    };
    let shape = part(2, &[&part(1, &[&part(2, &[b"batch"])]), &part(1, &[&[8, 16]])]);
    let input = part(11, &[&part(1, &[b"x"]), &part(2, &[&part(1, &[&[8, 1], &shape])])]);
    let node = |op: &[u8]| part(1, &[&part(1, &[b"x"]), &part(2, &[op]), &part(4, &[op])]);
    let model =
        [vec![8, 8], part(7, &[&node(b"Relu"), &node(b"Tanh"), &input]), part(8, &[&[16, 17]])].concat();

    let ((page, _server), sandbox) = (open(Family::Chromium), Sandbox::new());
    page.choose_file(".edit-bar input", &sandbox.write("mine.onnx", model));
    page.wait_for_text(".whole-number", "batch");
    page.type_into(".whole-number input", "3");
    page.press("Import");
    page.wait_for_text(&field("cases[0]"), "3×16");
    page.click("details summary");
    page.wait_for_text("details", "Tanh");
}

#[test]
fn a_hunt_ends_with_its_summary() {
    let (page, _server) = open(Family::Chromium);
    page.press("Tools");
    page.fill(".whole-number input", "2");
    page.press("Hunt");
    page.wait_until("document.querySelector('.hunted') && !document.querySelector('.job')");
    assert_accessible(&page);
}

#[test]
fn firefox_runs_and_keeps_a_run() {
    let server = Server::plain(dist());
    let page = Page::open(Family::Firefox, &server.url);
    let report = run_tiny(&page);
    assert!(report.environment.cross_origin_isolated);
    page.reload();
    assert_eq!(page.exported(), report);
}
