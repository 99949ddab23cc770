//! Runs that go wrong: each must say why, keep what was measured, and leave nothing behind.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::Status;

use crate::run::TINY;
use crate::support::{Family, Running, Sandbox, module_text, wait_for};

/// Far from done when its first case is.
fn long_suite() -> String {
    let sizes: Vec<_> = (100..600).collect();
    format!(
        "margin_percent = 100\ncases = [{{ op = 'relu', inputs = [['n']], sweep = {{ n = {sizes:?} }} }}]"
    )
}

fn start_and_await_a_case(sandbox: &Sandbox) -> Running {
    sandbox.write("suite.toml", long_suite());
    start_and_await(sandbox, &["run", "suite.toml"], finished_a_case)
}

/// Starts a command whose browser reaches the CLI through a tunnel on another port. Returns when the
/// tunnel has carried the awaited message to the CLI.
fn start_and_await(sandbox: &Sandbox, command: &[&str], is_awaited: fn(&str) -> bool) -> Running {
    let tunnel = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, chromium) = (tunnel.local_addr().unwrap().port(), Family::Chromium.installed().remove(0));
    let (here, chromium) = (sandbox.path("").display().to_string(), chromium.display());
    sandbox.script(
        "browser",
        &format!(
            r#"url=${{!#}}; echo $$ >'{here}/pid'; echo "$url" >'{here}/url'
            exec '{chromium}' "${{@:1:$#-1}}" "http://127.0.0.1:{port}/#${{url#*#}}""#
        ),
    );
    let running = sandbox.start(&[command, &["--browser", "./browser", "-o", "report.json"]].concat());
    let cli = sandbox.line_of("url").split('/').nth(2).unwrap().to_string();

    let delivered = Arc::new(AtomicBool::new(false));
    let flag = delivered.clone();
    std::thread::spawn(move || {
        for page in tunnel.incoming().map(Result::unwrap) {
            let Ok(cli) = TcpStream::connect(&cli) else { return };
            let (sent, flag) = (Arc::new(AtomicBool::new(false)), flag.clone());
            let answered = sent.clone();
            relay(&page, &cli, move |text| _ = sent.fetch_or(is_awaited(text), Ordering::SeqCst));
            relay(&cli, &page, move |_| _ = flag.fetch_or(answered.load(Ordering::SeqCst), Ordering::SeqCst));
        }
    });
    wait_for("the message", || delivered.load(Ordering::SeqCst).then_some(()));
    running
}

fn finished_a_case(message: &str) -> bool {
    message
        .split_once(r#""finished_cases":"#)
        .is_some_and(|(_, count)| count.starts_with(|it| matches!(it, '1'..='9')))
}

fn relay(from: &TcpStream, to: &TcpStream, see: impl Fn(&str) + Send + 'static) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            see(&String::from_utf8_lossy(&buffer[..count]));
            if to.write_all(&buffer[..count]).is_err() {
                break;
            }
        }
        to.shutdown(Shutdown::Both)
    });
}

#[track_caller]
fn assert_kept(sandbox: &Sandbox, warning: &str) {
    let report = sandbox.report("report.json");
    assert!(!report.complete);
    assert!(report.warnings.iter().any(|it| it.code == warning), "{:?}", report.warnings);
    assert!(report.rows().any(|row| row.result().verdict.is_some() && row.result().comparison.is_some()));
    assert!(report.rows().any(|row| row.result().status == Status::Cancelled));
    assert!(report.totals.is_empty(), "a sweep is never added up");
    sandbox.assert_nothing_is_left();
}

#[test]
fn ctrl_c_and_sigterm_keep_what_was_measured() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let running = start_and_await_a_case(&sandbox);
        running.signal(signal);
        running.wait().exits(3).says("cancelled").says("candle");
        assert_kept(&sandbox, "cancelled");
    }
}

#[test]
fn ctrl_c_before_any_result_leaves_an_old_report_alone() {
    for command in [&["run", "default"][..], &["calibrate"]] {
        let sandbox = Sandbox::new();
        sandbox.write("report.json", "old");
        let running = start_and_await(&sandbox, command, |message| message.contains("finished_cases"));
        running.signal("INT");
        let outcome = running.wait();
        outcome.exits(3).says("cancelled").says("report.json is left as it was");
        assert!(!outcome.stdout.contains("No handicap"), "{}", outcome.stdout);
        assert_eq!(sandbox.read("report.json"), "old");
    }
}

#[test]
fn a_killed_browser_keeps_what_was_measured() {
    let sandbox = Sandbox::new();
    let running = start_and_await_a_case(&sandbox);
    Running::signal_process(sandbox.line_of("pid").parse().unwrap(), "KILL");
    running.wait().exits(3).says("could not go on: the browser");
    assert_kept(&sandbox, "stopped");
}

#[test]
fn a_browser_that_does_not_start_leaves_an_old_report_alone() {
    let sandbox = Sandbox::new();
    sandbox.script("browser", "echo 'no display library' >&2; exit 7");
    sandbox.write("report.json", "old");
    let outcome = sandbox.tensormark(&["run", "default", "--browser", "./browser", "-o", "report.json"]);
    outcome.exits(3).says("the browser ended").says("no display library");
    assert_eq!(sandbox.read("report.json"), "old");
    sandbox.assert_nothing_is_left();
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_costs_neither_the_table_nor_the_other_files() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("/dev/full", sandbox.path("full.md")).unwrap();
    let (_, outcome) = sandbox.run(TINY, &["-o", "full.md", "-o", "after.csv"], 3);
    outcome.says("cannot write full.md: No space left").says("baseline");
    assert!(sandbox.read("after.csv").contains("tiny"));
}

#[test]
fn a_module_that_does_not_start_costs_only_its_own_rows() {
    let good = ModuleFile::parse(&module_text("candle")).unwrap();
    let cut = ModuleFile { wasm: good.wasm[..good.wasm.len() / 2].into(), ..good };
    let sandbox = Sandbox::new();
    sandbox.write("cut.js", cut.to_text());
    sandbox.write("other.js", module_text("burn-flex"));
    let contenders = r#"contenders = [
        { engine = "candle" }, { engine = "candle", module = "cut.js" }, { engine = "candle", module = "other.js" },
    ]"#;
    let (report, outcome) = sandbox.run(&format!("{TINY}{contenders}"), &[], 1);
    let statuses: Vec<_> = report.rows().map(|row| row.result().status).collect();
    assert_eq!(statuses, [Status::Ok, Status::Crashed, Status::Crashed]);
    outcome.says("burn-flex");
}
