//! Where the time goes, and that the figures agree.

use std::future::pending;

use futures_executor::block_on;
use tensormark_report::stats::{Verdict, median};
use tensormark_report::{Report, ReportView, Status};
use tensormark_run::{Goal, pursue};
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, mixed_ns, plan};
use tensormark_view::words;

use crate::schedule::{quiet, three};
use crate::simulation::SHARED_MACHINE;

#[track_caller]
pub fn assert_reopens(report: &Report) {
    assert_eq!(&Report::parse(&serde_json::to_string(report).unwrap()).unwrap(), report);
}

#[test]
fn beating_a_slow_baseline_does_not_make_a_winner() {
    let host = ScriptedHost::new(1, SHARED_MACHINE, |_, _| 1e6);
    let report = host.run(&plan(&contenders(&[("slow", 300.0), ("b", 0.0), ("c", 0.0)]), 1));
    let case = &report.cases[0];
    assert_eq!(case.fastest, ["b", "c"]);
    assert_eq!(words::answer(&report), "No contender was shown to be fastest.");
    // The baseline left once it was settled; the two leaders went on.
    assert!(case.results[0].samples_ns.len() < case.results[1].samples_ns.len());
}

#[test]
fn every_ratio_is_the_quotient_of_its_times_whichever_the_baseline() {
    let host = ScriptedHost::new(2, Noise { drift: 0.3, ..SHARED_MACHINE }, mixed_ns);
    let report = host.run(&plan(&contenders(&[("slow", 300.0), ("b", 0.0), ("c", 3.0), ("d", 40.0)]), 10));
    for view in (0..4).map(|baseline| ReportView::new(&report, baseline)) {
        for row in view.rows().filter(|row| !row.is_baseline()) {
            let quotient = row.result().median_ns.unwrap() / row.baseline().result().median_ns.unwrap();
            assert!((row.judgement().unwrap().ratio.estimate / quotient - 1.0).abs() < 1e-9);
        }
    }
    assert_reopens(&report);
}

#[test]
fn a_decided_row_goes_on_until_its_interval_is_useful() {
    let report = ScriptedHost::new(1, SHARED_MACHINE, mixed_ns)
        .run(&plan(&contenders(&[("a", 0.0), ("b", 200.0)]), 10));
    let ratios = report.cases.iter().map(|case| case.results[1].ratio.unwrap());
    let reaches: Vec<_> = ratios.map(|ratio| ratio.upper / ratio.estimate).collect();
    assert!(median(reaches.clone()) < 1.1 && reaches.iter().all(|&reach| reach < 1.15), "{reaches:?}");
}

#[test]
fn a_kernel_of_nanoseconds_is_not_rounded_into_a_tie() {
    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 11.0);
    let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 3.0)]), 5));
    for result in report.cases.iter().map(|case| &case.results[1]) {
        assert!(
            result.verdict == Some(Verdict::Slower) && result.ratio.unwrap().contains(1.03),
            "{result:?}"
        );
    }
}

#[test]
fn p95_is_of_single_calls_and_empty_where_the_clock_cannot_tell_them() {
    let mut host = ScriptedHost::new(1, Noise::QUIET, |case, _| if case == "0" { 200e3 } else { 2e3 });
    host.acts.push(("0", "a", Act::SlowCalls(0.1, 3.0)));
    let report = host.run(&plan(&contenders(&[("a", 0.0)]), 2));
    assert!((report.cases[0].results[0].p95_ns.unwrap() / 600e3 - 1.0).abs() < 0.03);
    assert_eq!(report.cases[1].results[0].p95_ns, None);
}

#[test]
fn a_tiny_part_of_a_workload_gets_few_blocks() {
    let case =
        |name, count| format!("[[cases]]\nname = '{name}'\nop = 'relu'\ninputs = [[4]]\ncount = {count}\n");
    let suite = contenders(&[("a", 0.0), ("b", 0.0)]) + &case("large", 1000) + &case("tiny", 1);
    let report = ScriptedHost::new(1, SHARED_MACHINE, |_, _| 1e6).run(&plan(&suite, 0));
    let [large, tiny] = [0, 1].map(|case| report.cases[case].copies.len());
    assert!(tiny <= 24 && large >= 54, "{large}, {tiny}");
}

#[test]
fn a_near_tie_of_slow_kernels_takes_seconds_and_a_wide_gap_what_it_needs() {
    let run = |handicap| {
        let host = ScriptedHost::new(1, Noise { per_batch: 0.08, ..Noise::QUIET }, |_, _| 0.5e9);
        host.run(&plan(&contenders(&[("a", 0.0), ("b", handicap)]), 1))
    };
    let (tie, gap) = (run(1.0), run(25.0));
    assert!(tie.elapsed_s < 20.0 && !tie.cases[0].cut_short, "{}", tie.elapsed_s);
    assert_eq!(gap.cases[0].results[1].verdict, Some(Verdict::Slower));
}

#[test]
fn keeping_on_measuring_adds_blocks_only_to_open_cases() {
    let host = ScriptedHost::new(3, Noise { per_batch: 0.15, ..Noise::QUIET }, |case, name| {
        if (case, name) == ("0", "b") { 4e6 } else { 2e6 }
    });
    let plan = plan(&contenders(&[("a", 0.0), ("b", 0.0)]), 2);
    let mut report = host.run(&plan);
    let first = report.clone();
    assert!(first.open_cases() == [1] && !first.can_keep_measuring("another browser"));
    for _ in 0..8 {
        if report.can_keep_measuring("scripted") {
            report =
                block_on(pursue(Goal::KeepMeasuring(report.into()), &plan, &&host, pending(), |_, _| {}));
            assert_reopens(&report);
        }
    }
    assert_eq!((&report.cases[0], report.complete), (&first.cases[0], true));
    assert!(report.cases[1].results[1].samples_ns.starts_with(&first.cases[1].results[1].samples_ns));
    assert_eq!(report.cases[1].results[1].verdict, Some(Verdict::Equivalent));
}

#[test]
fn every_undecided_row_can_be_measured_further() {
    let plan = plan(&contenders(&[("a", 4.0), ("b", 5.8), ("c", 0.0)]), 10);
    let report = ScriptedHost::new(1, Noise { per_batch: 0.08, ..SHARED_MACHINE }, mixed_ns).run(&plan);
    let is_undecided = |&case: &usize| report.cases[case].results[1].verdict == Some(Verdict::Undecided);
    let undecided: Vec<_> = (0..10).filter(is_undecided).collect();
    assert!(undecided.len() > 3 && undecided.iter().all(|case| report.open_cases().contains(case)));
}

#[test]
fn checking_times_nothing_and_still_judges_a_later_call() {
    let mut host = quiet();
    host.acts = vec![("0", "b", Act::AnswerWrongly), ("0", "c", Act::AnswerWronglyLater(1))];
    let report = block_on(pursue(Goal::Check, &plan(&three(), 1), &&host, pending(), |_, _| {}));
    let statuses: Vec<_> = report.rows().map(|row| row.result().status).collect();
    assert_eq!(statuses, [Status::Ok, Status::Wrong, Status::Wrong]);
    assert!(report.complete && report.rows().all(|row| row.result().median_ns.is_none()));
    assert!(report.elapsed_s < 0.02, "{}", report.elapsed_s);
    assert_reopens(&report);
}
