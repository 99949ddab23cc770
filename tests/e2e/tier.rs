//! A browser that does not optimize WebAssembly, as with its developer tools open.

use serde_json::{Value, json};

use crate::run::TINY;
use crate::support::{Family, Page, Sandbox, Server, dist};

const PAUSED: &str = "Close its developer tools";

fn chromium_with(sandbox: &Sandbox, flag: &str) {
    let chromium = Family::Chromium.installed().remove(0);
    sandbox.script("browser", &format!(r#"exec '{}' {flag} "$@""#, chromium.display()));
}

#[test]
fn the_cli_times_no_unoptimized_code_unless_asked_and_then_says_so_first() {
    let sandbox = Sandbox::new();
    chromium_with(&sandbox, "--auto-open-devtools-for-tabs");
    let (report, outcome) = sandbox.run(TINY, &["--browser", "./browser"], 3);
    outcome.says("developer tools").says("--allow-unoptimized");
    assert!(report.cases[0].results.iter().all(|result| result.samples_ns.is_empty()));

    chromium_with(&sandbox, "--js-flags=--liftoff-only");
    let (_, outcome) = sandbox.run(TINY, &["--browser", "./browser", "--allow-unoptimized"], 0);
    assert!(outcome.stdout.starts_with("The browser did not optimize"), "{}", outcome.stdout);
}

/// Does to the probe's worker what opening the developer tools does to each. Returns what undoes it.
fn attach_debugger(page: &Page) -> impl FnOnce() {
    let ask = |command: &str, parameters| {
        page.session.post("goog/cdp/execute", json!({ "cmd": command, "params": parameters })).unwrap()
    };
    let targets = ask("Target.getTargets", json!({}));
    let is_probe = |target: &&Value| target["url"].as_str().unwrap().contains("tier-worker.js");
    let probe = targets["targetInfos"].as_array().unwrap().iter().find(is_probe).unwrap();
    let session = ask("Target.attachToTarget", json!({ "targetId": probe["targetId"] }));
    let enable = json!({ "id": 1, "method": "Debugger.enable" }).to_string();
    ask("Target.sendMessageToTarget", json!({ "sessionId": session["sessionId"], "message": enable }));
    move || drop(ask("Target.detachFromTarget", session))
}

#[test]
fn a_debugger_that_comes_in_mid_run_pauses_it_until_it_leaves_or_the_user_insists() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let sizes: Vec<_> = (100..600).collect();
    page.write_suite(&format!(
        "contenders = [{{ engine = 'candle' }}]\ncases = [{{ op = 'relu', inputs = [['n']], sweep = {{ n = {sizes:?} }} }}]"
    ));
    page.press("Run");
    page.wait_until("document.querySelector('.job progress')?.value > 0");

    let detach = attach_debugger(&page);
    page.wait_for_text(".job", PAUSED);
    detach();
    page.wait_for_text(".job", "of 500 cases");

    let _detach = attach_debugger(&page);
    page.press("Measure anyway");
    page.wait_for_text(".job", "of 500 cases");
    page.press("Cancel");
    page.wait_for_text("#answer", "The browser did not optimize");
    assert!(page.exported().warnings.iter().any(|warning| warning.code == "interrupted"));
}

#[test]
fn the_probe_finds_optimized_code_in_both_browsers_on_a_coarse_clock() {
    let ask_thrice = "const worker = new Worker('tier-worker.js');
        const ask = () => new Promise((resolve) => {
          worker.onmessage = ({ data }) => resolve(data.Ok);
          worker.postMessage(null);
        });
        return (async () => [crossOriginIsolated, await ask(), await ask(), await ask()])()";
    // Without the page's own scripts, nothing isolates it.
    let server = Server::plain(dist());
    for family in [Family::Chromium, Family::Firefox] {
        let page = Page::open(family, &format!("{}theme.js", server.url));
        let answers = page.script(ask_thrice, &[]);
        assert_eq!(answers[0], false);
        let is_optimized = |answer: &Value| answer == "Optimized" || answer == "Recovered";
        assert!(answers.as_array().unwrap()[1..].iter().all(is_optimized), "{family:?}: {answers}");
    }
}
