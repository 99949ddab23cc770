//! What the CLI makes of a report: the gate, the terminal's layout, and a report sent in pieces.

use tensormark::cli::gate::{FailOn, Ruling};
use tensormark::cli::print;
use tensormark::remote::ChangeTracker;
use tensormark_protocol::Curves;
use tensormark_report::ContenderResult;
use tensormark_report::WarningKind;
use tensormark_report::{Changes, Environment, LiveReport, Report, StabilityResult, Status};
use tensormark_run::Progress;
use tensormark_suite::{Format, Plan, Scenario};
use tensormark_testing::reports::{run_with, timed, with_status};
use tensormark_view::calibrate;

const STEADY: [u64; 8] = [1000, 1001, 999, 1000, 1002, 998, 1000, 1001];
const SLOWER: [u64; 8] = [2000, 2001, 1999, 2003, 2002, 1998, 2000, 2001];
const FASTER: [u64; 8] = [500, 501, 499, 500, 502, 498, 500, 501];
const NOISY: [u64; 8] = [500, 2000, 700, 1600, 1000, 1300, 600, 1900];

fn pending() -> LiveReport {
    let suite = r#"
        contenders = [{ name = "base", engine = "candle" }, { name = "change", engine = "candle" }]
        cases = [{ name = "first", op = "relu", inputs = [[8]] }, { name = "second", op = "relu", inputs = [[9]] }]"#;
    LiveReport::new(&Plan::parse(suite, Format::Toml).unwrap(), Environment::default(), String::new())
}

/// The first case has these statuses and the change's samples; in the second, both are ok and alike.
pub fn report(statuses: [Status; 2], change: [u64; 8]) -> Report {
    let mut report = pending();
    let rows = [(statuses[0], STEADY), (statuses[1], change), (Status::Ok, STEADY), (Status::Ok, STEADY)];
    for (result, (status, samples)) in report.cases.iter_mut().flat_map(|case| &mut case.results).zip(rows) {
        (result.status, result.samples_ns, result.message) =
            (status, samples.map(|ns| ns as f64).into(), None);
    }
    report.end(None)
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
    [FailOn::Wrong, FailOn::Regression].map(|gate| match gate.rule_on(report) {
        Ruling::Failed(failures) => failures.len(),
        _ => 0,
    })
}

/// One case, with the base's result and the change's.
fn pair(results: [ContenderResult; 2]) -> Report {
    let suite = "contenders = [{ name = 'base', engine = 'candle' }, { name = 'change', engine = 'candle' }]
        cases = [{ op = 'relu', inputs = [[8]] }]";
    run_with(suite, vec![results]).end(None)
}

#[test]
fn a_run_passes_only_on_evidence() {
    let sampled = |samples: &[u64]| ContenderResult {
        samples_ns: samples.iter().map(|&ns| ns as f64).collect(),
        ..timed(1.0)
    };
    let [unsupported, unchecked] =
        [Status::Unsupported, Status::Unchecked].map(|status| move || with_status(status));
    let too_close: Vec<_> = [500, 2000].repeat(6);
    for (results, expected) in [
        ([unsupported(), unsupported()], ["Nothing ran", "Nothing ran"]),
        ([unsupported(), timed(1.0)], ["Passed", "Nothing was compared"]),
        ([timed(1.0), unchecked()], ["Passed", "Nothing was compared"]),
        ([unchecked(), unchecked()], ["Passed", "Nothing was compared"]),
        ([sampled(&STEADY), sampled(&SLOWER[..3])], ["Passed", "for lack of samples"]),
        ([sampled(&[1000; 12]), sampled(&too_close)], ["Passed", "Passed"]),
    ] {
        let report = pair(results);
        for (gate, expected) in [FailOn::Wrong, FailOn::Regression].into_iter().zip(expected) {
            let ruling = format!("{:?}", gate.rule_on(&report));
            assert!(ruling.contains(expected), "{gate:?} gave {ruling}, not {expected}");
        }
    }
    let mut cut_short = pair([sampled(&STEADY), sampled(&NOISY)]);
    cut_short.cases[0].cut_short = true;
    assert!(format!("{:?}", FailOn::Regression.rule_on(&cut_short)).contains("for lack of samples"));
}

#[test]
fn rows_that_were_not_compared_are_counted() {
    assert!(
        print::report(&report([Status::Unsupported, Status::Ok], STEADY), 80).contains("; 1 not compared.")
    );
}

#[test]
fn a_cancelled_calibration_gives_no_finding_and_no_advice() {
    let mut run = LiveReport::new(&calibrate::suite().plan().unwrap(), Environment::default(), String::new());
    run.warn(WarningKind::Noisy { spread_percent: 20.0 });
    assert_eq!(
        print::calibration(&run.end(Some(WarningKind::Cancelled)), 100),
        "Unfinished: the calibration was cancelled, so it says nothing about this machine.\n"
    );
}

#[test]
fn an_unfinished_report_says_so_first() {
    let report = Report { complete: false, ..report([Status::Ok; 2], SLOWER) };
    assert!(print::report(&report, 80).starts_with("Unfinished: base is fastest in 1 of 2 cases"));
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
        let changes: Changes = serde_json::from_str(&json).unwrap();
        cli.apply(&changes).unwrap();
        assert_eq!(&*cli, page);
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

#[test]
fn a_gate_passes_no_row_that_the_time_limit_left_undecided() {
    let mut report = report([Status::Ok; 2], NOISY);
    assert_eq!(FailOn::Regression.rule_on(&report), Ruling::Passed);
    (report.suite.benchmark.time_limit_s, report.cases[0].cut_short) = (Some(5.0), true);
    let Ruling::Unproven(why) = FailOn::Regression.rule_on(&report) else { panic!("it passed") };
    assert!(why.contains("change on first") && why.contains("Raise the time limit"), "{why}");
}
