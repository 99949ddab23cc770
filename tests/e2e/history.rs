//! The page says of a run, a hunt or a copy only what happened.

use serde_json::json;

use crate::support::{Family, Page, Server, dist};
use crate::workbench::run_tiny;

/// Returns once a case is finished. Only burn-flex runs the first, and the rest would take minutes.
pub fn start_long_run(page: &Page) {
    let first = "contenders = [{ engine = 'burn-flex' }, { engine = 'candle' }]
        benchmark = { benchmark_timeout_s = 0.3 }
        [[cases]]\nop = 'conv3d'\ninputs = [[1, 1, 4, 4, 4], [1, 1, 2, 2, 2]]\n";
    page.write_suite(&(first.to_owned() + &"[[cases]]\nop = 'relu'\ninputs = [[64]]\n".repeat(400)));
    page.press("Run");
    page.wait_until("/^[1-9]\\d* of/.test(document.querySelector('.job')?.innerText)");
}

#[test]
fn the_history_has_the_answer_of_a_run_that_a_reload_cut_off() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    start_long_run(&page);
    page.reload();
    page.wait_for_text(".run-head", "stopped before the end");
    let answer = page.text("#answer");
    assert!(answer.contains("burn-flex"), "{answer}");
    page.press("History");
    page.wait_for_text(".entry .badge", "unfinished");
    assert_eq!(page.text(".answer-line"), answer);
}

#[test]
fn runs_and_hunts_show_their_real_state_in_every_tab() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    start_long_run(&page);
    page.wait_for_text(".run-head", "running");
    let first = page.window();

    page.open_window(&server.url);
    let second = page.window();
    page.press("Tools");
    page.press("Hunt");
    page.wait_for_text(".job", "Waiting for another tab");
    page.press("Cancel");
    page.wait_for_text(".hunted", "did not run");
    assert!(!page.text(".hunted").contains("no fault"));
    page.press("History");
    page.wait_for_text(".entry .badge", "running in another tab");
    page.press("Open");
    page.wait_for_text(".run-head", "running in another tab");
    page.wait_for_text(".tally", "waiting");

    page.switch_to(&first);
    page.press("Cancel");
    page.press("Tools");
    page.press("Hunt");
    page.press("Results");
    page.find(".job");
    for window in [first, second] {
        page.switch_to(&window);
        page.wait_for_text(".run-head", "cancelled");
        page.wait_for_text(".tally", "cancelled");
        assert!(!page.text(".tally").contains("waiting"));
    }
}

#[test]
fn a_damaged_record_hides_no_other_run() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let report = run_tiny(&page);
    let damage = "return new Promise((done) => { indexedDB.open('tensormark').onsuccess = ({ target }) => {
        const writing = target.result.transaction(['summaries', 'reports'], 'readwrite');
        for (const id of ['summary', 'both']) writing.objectStore('summaries').put('{ cut', id);
        writing.objectStore('reports').put(arguments[0], 'summary');
        writing.objectStore('reports').put('{ cut', 'both');
        writing.oncomplete = () => done(target.result.close()) } })";
    page.script(damage, &[json!(report).to_string().into()]);
    let answer = page.text("#answer");
    page.press("History");
    page.wait_for_text(".entry:last-child", "cannot be read");
    let answers =
        page.script("return [...document.querySelectorAll('.answer-line')].map((it) => it.innerText)", &[]);
    assert_eq!((&answers[0], &answers[1], page.count(".entry")), (&json!(answer), &json!(answer), 3));

    page.script("window.confirm = () => true", &[]);
    page.click(".entry:last-child button:last-child");
    page.wait_until("document.querySelectorAll('.entry').length === 2");
}

#[test]
fn a_link_is_called_copied_only_when_it_was() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    page.script("navigator.clipboard.writeText = () => Promise.reject(); prompt = (_, it) => { offered = it; return null }", &[]);
    page.press("Copy link");
    page.wait_until("window.offered?.includes('#suite=')");
    assert!(page.text(".notice").contains("did not let the page use the clipboard"));
    page.script("navigator.clipboard.writeText = async () => {}", &[]);
    page.press("Copy link");
    page.wait_for_text(".notice", "Copied a link");
}
