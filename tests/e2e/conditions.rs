//! What would spoil a run, in a real browser.

use tensormark_report::Status;

use crate::support::{Family, Page, Server, dist};

/// Runs until it is cancelled, for as long as a test needs.
const ENDLESS: &str = "contenders = [{ engine = 'candle' }]
benchmark = { iterations = 1_000_000_000, benchmark_timeout_s = 600 }
cases = [{ op = 'relu', inputs = [[100000]] }]";

#[test]
fn a_second_tab_waits_for_the_first() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    page.write_suite(ENDLESS);
    page.press("Run");
    page.wait_until(
        "navigator.locks.query().then(({ held }) => held.some((it) => it.name.includes('timing')))",
    );

    let first = page.window();
    page.open_window(&server.url);
    let second = page.window();
    page.write_suite(ENDLESS);
    page.press("Run");
    page.wait_for_text(".job", "Waiting for another tab");
    page.switch_to(&first);
    page.press("Cancel");
    page.switch_to(&second);
    page.wait_for_text(".job", "0 of 1 case");
}

#[test]
fn a_hidden_tab_pauses_and_the_screen_is_kept_awake() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let watch = "window.awake = 0;
        navigator.wakeLock.request = async () => (awake++, { release: () => awake-- });
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (...all) { window.isTiming ||= !!all[0].batches; post.apply(this, all) }";
    page.script(watch, &[]);
    page.write_suite(ENDLESS);
    page.press("Run");
    page.wait_until("window.isTiming && awake === 1");

    let hide = "Object.defineProperty(document, 'hidden', { value: arguments[0], configurable: true });
        document.dispatchEvent(new Event('visibilitychange'))";
    page.script(hide, &[true.into()]);
    page.wait_for_text(".job", "Paused while this tab is hidden");
    page.script(hide, &[false.into()]);
    page.wait_for_text(".job", "0 of 1 case");
    page.press("Cancel");
    let report = page.exported();
    assert_eq!(report.cases[0].results[0].status, Status::Cancelled);
    assert!(report.warnings.iter().any(|warning| warning.code == "interrupted"));
    page.wait_until("awake === 0");
}
