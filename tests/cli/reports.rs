//! What the CLI makes of a report: the gate, the terminal's layout, and a report sent in pieces.

use tensormark::cli::gate::FailOn;
use tensormark::cli::print;
use tensormark::remote::{ChangeTracker, Changes};
use tensormark_protocol::Curves;
use tensormark_report::{Environment, Report, StabilityResult, Status};
use tensormark_run::Progress;
use tensormark_suite::{Format, Plan, Scenario};

const STEADY: [u64; 8] = [1000, 1001, 999, 1000, 1002, 998, 1000, 1001];
const SLOWER: [u64; 8] = [2000, 2001, 1999, 2003, 2002, 1998, 2000, 2001];
const FASTER: [u64; 8] = [500, 501, 499, 500, 502, 498, 500, 501];
const NOISY: [u64; 8] = [500, 2000, 700, 1600, 1000, 1300, 600, 1900];

fn pending() -> Report {
    let suite = r#"
        contenders = [{ name = "base", engine = "candle" }, { name = "change", engine = "candle" }]
        cases = [{ name = "first", op = "relu", inputs = [[8]] }, { name = "second", op = "relu", inputs = [[9]] }]"#;
    Report::pending(&Plan::parse(suite, Format::Toml).unwrap(), Environment::default(), String::new())
}

/// The first case has these statuses and the change's samples; in the second, both are ok and alike.
pub fn report(statuses: [Status; 2], change: [u64; 8]) -> Report {
    let mut report = pending();
    let rows = [(statuses[0], STEADY), (statuses[1], change), (Status::Ok, STEADY), (Status::Ok, STEADY)];
    for (result, (status, samples)) in report.cases.iter_mut().flat_map(|case| &mut case.results).zip(rows) {
        (result.status, result.samples_ns, result.message) = (status, samples.into(), None);
    }
    report.complete = true;
    // There and back again draws the conclusions.
    report.with_baseline(1).with_baseline(1)
}

fn trial(contender: &str, passed: bool) -> StabilityResult {
    StabilityResult {
        scenario: Scenario::ALL[0],
        optimizer: "sgd".into(),
        contender: contender.into(),
        status: Status::Ok,
        passed,
        final_loss: None,
        max_param_magnitude: None,
        nan_count: 0,
        error_message: None,
        curves: Curves::default(),
    }
}

fn failures(report: &Report) -> [usize; 2] {
    [FailOn::Wrong, FailOn::Regression].map(|gate| gate.failures(report).len())
}

#[test]
fn each_gate_fails_on_its_own_rows() {
    use Status::{Crashed, Ok, TimedOut, Unsupported, Wrong};
    for (statuses, change, expected) in [
        ([Ok, Ok], STEADY, [0, 0]),
        ([Ok, Ok], FASTER, [0, 0]),
        ([Ok, Ok], NOISY, [0, 0]),
        ([Ok, Ok], SLOWER, [0, 1]),
        ([Ok, Wrong], FASTER, [1, 1]),
        ([Ok, Crashed], STEADY, [1, 1]),
        ([Ok, TimedOut], STEADY, [1, 1]),
        ([Ok, Unsupported], STEADY, [0, 1]),
        ([Wrong, Wrong], SLOWER, [2, 0]),
        ([Wrong, Ok], SLOWER, [1, 0]),
        ([Unsupported, Crashed], STEADY, [1, 0]),
    ] {
        assert_eq!(failures(&report(statuses, change)), expected, "{statuses:?} {change:?}");
    }
}

#[test]
fn a_failed_trial_is_a_regression_only_where_the_baseline_passed() {
    for (base, change, expected) in
        [(true, true, [0, 0]), (true, false, [1, 1]), (false, false, [2, 0]), (false, true, [1, 0])]
    {
        let stability = vec![trial("base", base), trial("change", change)];
        assert_eq!(failures(&Report { stability, ..report([Status::Ok; 2], STEADY) }), expected);
    }
}

#[test]
fn the_layout_fits_the_terminal_and_keeps_the_verdict() {
    let mut report = report([Status::Ok; 2], SLOWER);
    report.cases[0].name = "a long name ".repeat(30);
    for width in [80, 100, 120] {
        let text = print::report(&report, width);
        assert!(text.lines().all(|line| line.chars().count() <= width), "{text}");
        let rows: Vec<_> = text.lines().filter(|line| line.starts_with("  change")).collect();
        assert!(rows[0].contains("× slower (") && rows[1].contains("equivalent"), "{text}");
    }
}

#[test]
fn undecided_rows_are_counted() {
    assert!(print::report(&report([Status::Ok; 2], NOISY), 80).contains("; 1 undecided."));
}

#[test]
fn text_in_a_report_cannot_drive_the_terminal() {
    let hostile = "x\u{1b}[2J\u{9b}2J\u{202e}\r\nforged";
    let json = serde_json::to_string(&report([Status::Ok, Status::Wrong], STEADY)).unwrap();
    let quoted = serde_json::to_string(hostile).unwrap();
    let mut report =
        Report::parse(&json.replace("\"change\"", &quoted).replace("\"base\"", "\"b\"")).unwrap();
    report.cases[0].name = hostile.into();
    report.cases[0].results[1].message = Some(hostile.into());
    let text = print::report(&report, 1000);
    assert!(text.contains("forged") && !text.contains("\nforged"), "{text}");
    assert!(!text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']));
}

#[test]
fn changes_rebuild_the_report_and_hold_only_what_changed() {
    let (finished, mut tracker) = (report([Status::Ok; 2], SLOWER), ChangeTracker::default());
    let (mut page, mut cli) = (pending(), pending());
    let mut send = |page: &Report, changed: &[usize], finished_cases| {
        let changed_trials = (cli.stability.len()..page.stability.len()).collect();
        let progress =
            Progress { changed: changed.into(), changed_trials, finished_cases, ..Progress::default() };
        let json = serde_json::to_string(&tracker.observe(page, &progress)?).unwrap();
        serde_json::from_str::<Changes>(&json).unwrap().apply(&mut cli);
        assert_eq!(&cli, page);
        Some(json)
    };
    send(&page, &[], 0).unwrap();
    page.cases[0] = finished.cases[0].clone();
    assert_eq!(send(&page, &[0], 0), None, "a case in progress can wait");
    assert!(!send(&page, &[], 1).unwrap().contains("second"));
    page.stability.push(trial("base", true));
    assert!(!send(&page, &[], 1).unwrap().contains("first"));
    page.cases[1] = finished.cases[1].clone();
    assert!(!send(&page, &[1], 2).unwrap().contains("sgd"));
}
