//! `time_limit_s`, and the estimate of the time left.

use std::cmp::Ordering;
use std::future::pending;

use futures_executor::block_on;
use tensormark_report::{LiveReport, Status, TOO_LITTLE_TIME, WarningKind};
use tensormark_run::{Goal, pursue};
use tensormark_testing::scripted_host::{ScriptedHost, contenders, mixed_ns, plan};

use crate::effort::assert_reopens;
use crate::schedule::codes;
use crate::simulation::SHARED_MACHINE;

fn ties(limit_s: f64) -> String {
    format!("benchmark.time_limit_s = {limit_s}\n{}", contenders(&[("a", 0.0), ("b", 0.0)]))
}

#[test]
fn every_case_gets_a_time_first_and_open_cases_get_the_rest() {
    // One group, and three.
    for (cases, limit_s) in [(10, 6.0), (70, 40.0)] {
        let report = ScriptedHost::new(1, SHARED_MACHINE, mixed_ns).run(&plan(&ties(limit_s), cases));
        assert!((0.85 * limit_s..=limit_s).contains(&report.elapsed_s), "{}", report.elapsed_s);
        assert!(report.complete && report.rows().all(|row| row.result().samples_ns.len() >= 5));
        assert!(report.rows().any(|row| row.lacks_samples()), "a gate must not pass what was cut short");
        assert_reopens(&report);
    }
}

#[test]
fn a_limit_too_short_for_one_pass_says_so_early_and_is_kept() {
    let (host, mut warned_s) = (ScriptedHost::new(1, SHARED_MACHINE, |_, _| 50e6), None);
    let report = block_on(tensormark_run::run(&plan(&ties(20.0), 60), &&host, pending(), |report, _| {
        warned_s = warned_s.or(codes(report).contains(&TOO_LITTLE_TIME).then_some(report.elapsed_s));
    }));
    assert!(warned_s.unwrap() < 2.0 && report.elapsed_s <= 20.1, "{warned_s:?}, {}", report.elapsed_s);
    assert!(!report.complete && report.rows().any(|row| row.result().status == Status::Cancelled));
    assert!(report.warnings.iter().any(|warning| warning.message.contains("time limit of 20 s")));
    assert!(!codes(&report).contains(&TOO_LITTLE_TIME));
}

#[test]
fn the_estimate_of_the_time_left_is_within_a_factor_of_two() {
    let (host, mut forecasts) = (ScriptedHost::new(1, SHARED_MACHINE, mixed_ns), Vec::new());
    let plan = plan(&contenders(&[("a", 0.0), ("b", 30.0)]), 100);
    let report = block_on(tensormark_run::run(&plan, &&host, pending(), |report, progress| {
        forecasts.extend(progress.seconds_left.map(|left_s| report.elapsed_s + left_s));
    }));
    let close = forecasts.iter().filter(|&&total_s| (0.5..2.0).contains(&(total_s / report.elapsed_s)));
    assert!(close.count() * 10 >= forecasts.len() * 9, "{forecasts:?} for {}", report.elapsed_s);
}

#[test]
fn the_bar_is_not_full_while_a_second_pass_or_a_continuation_is_to_come() {
    let (host, plan) = (ScriptedHost::new(1, SHARED_MACHINE, mixed_ns), plan(&ties(40.0), 70));
    let follow = |goal| {
        let mut shares = Vec::new();
        let report =
            block_on(pursue(goal, &plan, &&host, pending(), |_, progress| shares.push(progress.share)));
        assert!((0.1..0.8).contains(&shares[shares.len() / 2]), "{shares:?}");
        report
    };
    follow(Goal::KeepMeasuring(Box::new(follow(Goal::Measure))));
}

#[test]
fn a_continuation_that_is_cancelled_keeps_the_cases_that_it_finished_and_loses_nothing() {
    let (host, plan) = (ScriptedHost::new(1, SHARED_MACHINE, mixed_ns), plan(&ties(40.0), 70));
    let earlier = host.run(&plan);
    let mut updates = Vec::new();
    let goal = Goal::KeepMeasuring(Box::new(earlier.clone()));
    block_on(pursue(goal, &plan, &&host, pending(), |report, _| updates.push(report.clone())));
    let halfway =
        LiveReport::reopen(updates.swap_remove(updates.len() / 2)).end(Some(WarningKind::Cancelled));
    assert!(halfway.cases.iter().any(|case| !case.finished));

    let report = earlier.clone().continued_by(halfway);
    let added = || {
        report.cases.iter().zip(&earlier.cases).map(|(now, then)| now.copies.len().cmp(&then.copies.len()))
    };
    assert!(report.complete && added().all(Ordering::is_ge) && added().any(Ordering::is_gt));
    assert_reopens(&report);
}
