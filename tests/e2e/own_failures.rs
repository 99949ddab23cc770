//! Failures of the site, the network or our own messages. None may read as an engine's.

use tensormark_report::{Report, Status};

use crate::run::TINY;
use crate::support::{Family, Page, Sandbox, Server, copy_of_site, dist, module_text};

#[track_caller]
fn assert_stopped_blamelessly(report: &Report, remedy: &str) {
    assert!(!report.complete);
    assert!(report.warnings.iter().any(|warning| warning.message.contains(remedy)), "{:?}", report.warnings);
    assert!(report.cases.iter().flat_map(|case| &case.results).all(|result| !result.status.is_failure()));
}

#[test]
fn a_changed_site_or_a_cut_network_stops_the_run_and_the_hunt() {
    let site = copy_of_site();
    site.write("candle_bg.wasm", "another deployment");
    // Without it there is no offline copy, as before caching has ended.
    std::fs::remove_file(site.path("service-worker.js")).unwrap();
    let server = Server::isolated(site.path(""));
    let page = Page::open(Family::Chromium, &server.url);
    page.write_suite(TINY);
    page.press("Run");
    assert_stopped_blamelessly(&page.exported(), "the site has changed since this page was opened. Reload");
    page.press("Tools");
    page.press("Hunt");
    page.wait_for_text("main", "The hunt did not run: candle_bg.wasm");

    drop(server);
    page.wait_until("fetch('nothing').then(() => null, () => true)");
    page.press("Suite");
    page.press("Run");
    page.wait_for_text("main", "Check the connection");
    assert_stopped_blamelessly(&page.exported(), "connect");
}

#[test]
fn a_lost_message_or_a_crashed_checker_ends_only_its_case() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let spoil = "const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message, ...rest) {
          const name = message?.request?.Check?.case.name;
          if (name === 'lost') throw new DOMException('out of memory', 'DataCloneError');
          if (name !== 'crash') return post.call(this, message, ...rest);
          this.dispatchEvent(new MessageEvent('message', { data: 'panicked: boom' }));
        }";
    page.script(spoil, &[]);
    let case = |name| format!("{{ name = '{name}', op = 'relu', inputs = [[64]] }}");
    let cases = ["lost", "crash", "whole"].map(case).join(", ");
    page.write_suite(&format!("contenders = [{{ engine = 'candle' }}]\ncases = [{cases}]"));
    page.press("Run");
    let report = page.exported();
    assert_stopped_blamelessly(&report, "make the case smaller");
    let results: Vec<_> = report.cases.iter().map(|case| &case.results[0]).collect();
    assert_eq!(
        Vec::from_iter(results.iter().map(|it| it.status)),
        [Status::NotRun, Status::NotRun, Status::Ok]
    );
    assert!(results[1].message.as_ref().unwrap().contains("the checker crashed"));
    assert!(!page.text("main").to_lowercase().contains("bug report"));
}

#[test]
fn a_reply_that_cannot_be_sent_exits_3_and_crowns_no_rival() {
    let sandbox = Sandbox::new();
    let refuse = "\nconst send = self.postMessage.bind(self);
        self.postMessage = (it) => { if (it.Ok?.output) throw new Error('cannot be cloned'); send(it) };\n";
    sandbox.write("mute.js", module_text("candle").replacen('\n', refuse, 1));
    let contenders = "contenders = [{ engine = 'candle' }, { engine = 'candle', module = 'mute.js' }]";
    let (report, outcome) = sandbox.run(&format!("{TINY}{contenders}"), &["--fail-on", "regression"], 3);
    outcome.says("tensormark failed, not the engine").says("cannot be cloned");
    assert!(report.cases[0].results.iter().all(|result| result.status == Status::NotRun));
}

#[test]
fn a_hunt_that_is_cancelled_while_it_waits_says_that_it_did_not_run() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let hold = "return new Promise((held) => navigator.locks.request('tensormark timing', () => new Promise(() => held())))";
    page.script(hold, &[]);
    page.press("Tools");
    page.press("Hunt");
    page.press("Cancel");
    page.wait_for_text("main", "The hunt did not run: it was cancelled while it waited for another tab");
}
