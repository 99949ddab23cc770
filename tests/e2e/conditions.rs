//! What would spoil a run, in a real browser.

use tensormark::report::Status;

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
    page.wait_until("navigator.locks.query().then(({ held }) => held.length)");

    // A frame has a lab of its own as another tab has, and stays in view.
    let in_frame = |body: &str| format!("frames[0]?.document.{body}");
    page.script("document.body.append(Object.assign(document.createElement('iframe'), { src: './' }))", &[]);
    page.wait_until(&in_frame("querySelector('button.run:enabled')?.tagName"));
    page.script(&in_frame("querySelector('button.run').click()"), &[]);
    page.wait_until(&in_frame("body.textContent.includes('Waiting for another tab')"));
    page.press("Cancel");
    page.wait_until(&in_frame("querySelector('.job')?.textContent.includes('0 of 1 case')"));
}

#[test]
fn a_hidden_tab_pauses_and_the_screen_is_kept_awake() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let count_locks = "window.awake = 0;
        navigator.wakeLock.request = async () => (awake++, { release: () => awake-- })";
    page.script(count_locks, &[]);
    page.write_suite(ENDLESS);
    page.press("Run");
    page.wait_for_text(".job", "0 of 1 case");
    page.wait_until("awake === 1");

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
