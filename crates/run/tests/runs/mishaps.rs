//! What goes wrong on our side or the browser's, and must not reach an engine's results.

use std::future::pending;

use futures_executor::block_on;
use tensormark_report::{Report, Status};
use tensormark_run::{IfUnoptimized, Pause, WorkerError, run};
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, plan};
use tensormark_view::words;

use crate::schedule::{codes, quiet, three};

fn statuses(report: &Report, case: usize) -> Vec<Status> {
    report.cases[case].results.iter().map(|result| result.status).collect()
}

#[test]
fn a_lost_message_ends_its_case_for_every_contender() {
    for batches in [0, 40] {
        let mut host = quiet();
        host.acts = vec![("0", "a", Act::LoseMessage(batches)), ("0", "c", Act::AnswerWrongly)];
        let report = host.run(&plan(&three(), 2));
        assert_eq!(statuses(&report, 0), [Status::NotRun, Status::NotRun, Status::Wrong]);
        assert_eq!(statuses(&report, 1), [Status::Ok; 3]);
        assert!(!report.complete && report.cases[0].fastest.is_empty());
        assert_eq!(codes(&report), ["stopped"]);
        Report::parse(&serde_json::to_string(&report).unwrap()).unwrap();
    }
}

#[test]
fn a_checker_that_crashes_ends_its_case_and_one_that_is_missing_the_run() {
    let mut host = quiet();
    host.checker_fault = Some(WorkerError::Host("the checker crashed".into()));
    let report = host.run(&plan(&three(), 2));
    assert!(!report.complete && [0, 1].map(|case| statuses(&report, case)) == [[Status::NotRun; 3]; 2]);

    host.checker_fault = Some(WorkerError::Unavailable("could not load checker.js".into()));
    let report = host.run(&plan(&three(), 2));
    assert!(!report.complete && [0, 1].map(|case| statuses(&report, case)) == [[Status::Cancelled; 3]; 2]);
}

#[test]
fn a_module_that_cannot_be_had_stops_the_run_wherever_it_is() {
    let plan = plan(&format!("stability = {{ num_steps = 20 }}\n{}", three()), 2);
    let whole = quiet();
    assert!(whole.run(&plan).complete);
    for most_workers in [0, 2, 4, whole.workers_started.get() - 1] {
        let mut host = quiet();
        host.most_workers = most_workers;
        let report = host.run(&plan);
        assert!(!report.complete && report.warnings[0].message.contains("reconnect"), "{most_workers}");
        let trials = report.stability.iter().map(|trial| trial.status);
        let mut all = trials.chain(statuses(&report, 0)).chain(statuses(&report, 1));
        assert!(!all.any(Status::is_failure), "{most_workers}");
        Report::parse(&serde_json::to_string(&report).unwrap()).unwrap();
    }
}

#[test]
fn no_sample_comes_from_unoptimized_code() {
    // Open at the start, opened later, and opened and closed within one block.
    for (debugged_s, pauses) in [((0.0, 20.0), true), ((0.9, 20.0), true), ((0.1, 0.15), false)] {
        let mut host = quiet();
        host.debugged_s = debugged_s;
        let mut has_paused = false;
        let report = block_on(run(&plan(&three(), 2), &&host, pending(), |_, progress| {
            has_paused |= progress.pause == Some(Pause::Unoptimized);
        }));
        assert_eq!((report.complete, has_paused), (true, pauses));
        assert_eq!(codes(&report).contains(&"interrupted"), debugged_s.0 > 0.0);
        assert!(report.cases.iter().flat_map(|case| &case.results[0].samples_ns).all(|&ns| ns < 1.1e6));
    }
}

#[test]
fn unoptimized_code_stops_a_run_or_is_measured_on_request() {
    let run = |opened_s, if_unoptimized| {
        let mut host = quiet();
        (host.debugged_s.0, host.if_unoptimized) = (opened_s, if_unoptimized);
        host.run(&plan(&three(), 1))
    };
    let stopped = run(0.0, IfUnoptimized::Stop);
    assert_eq!((stopped.complete, statuses(&stopped, 0)), (false, vec![Status::Cancelled; 3]));
    let says_so = |report: Report| {
        report.complete && words::answer(&report).starts_with("The browser did not optimize")
    };
    assert!(says_so(run(0.0, IfUnoptimized::Measure)));
    assert!(!says_so(run(f64::INFINITY, IfUnoptimized::Measure)));
}

#[test]
fn a_ceiling_under_the_results_is_measured_again() {
    // 2 million operations in 0.1 ms are 20 GFLOP/s.
    let sweep = "cases = [{ op = 'matmul', inputs = [['n', 100], [100, 100]], sweep = { n = [100] } }]";
    let ceiling = |disturbed: &[f64]| {
        let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 0.1e6);
        host.disturbed_ceilings.replace(disturbed.into());
        host.run(&plan(sweep, 0)).environment.ceilings.unwrap().gflop_per_s
    };
    assert_eq!([ceiling(&[25.0]), ceiling(&[14.0, 9.0]), ceiling(&[14.0; 9])], [25.0, 60.0, 14.0]);
}

#[test]
fn a_large_share_of_casts_survives_noise() {
    for seed in 0..10 {
        let mut host = ScriptedHost::new(seed, Noise { per_batch: 0.15, ..Noise::QUIET }, |_, _| 1e6);
        host.cast_share = 0.89;
        let report =
            host.run(&plan("contenders = [{ engine = 'candle', dtype = 'f16', compute = 'f32' }]", 1));
        let share = report.cases[0].results[0].cast_share.unwrap();
        assert!((0.86..0.92).contains(&share), "{share}");
    }
}
