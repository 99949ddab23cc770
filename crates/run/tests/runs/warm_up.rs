//! Compiling once, and timing only what has been optimized.

use std::collections::BTreeSet;

use tensormark_testing::scripted_host::{Noise, ScriptedHost, contenders, mixed_ns, plan};

use crate::schedule::quiet;

#[test]
fn a_clear_difference_takes_two_copies_and_a_close_one_four() {
    for (handicap, noise, copies) in [(50.0, 0.005, 2), (0.0, 0.08, 4)] {
        let host = ScriptedHost::new(1, Noise { per_batch: noise, ..Noise::QUIET }, |_, _| 1e6);
        let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", handicap)]), 6));
        let used: BTreeSet<_> = report.cases.iter().flat_map(|case| &case.copies).collect();
        assert_eq!((used.len(), host.compiled.get() as usize), (copies, 2 * copies));
    }
}

#[test]
fn the_slow_tier_is_not_timed() {
    // The second machine is six times slower, at starting a worker as at compiling.
    for (patience_s, slow_tier_ns) in [(0.5, 0.35e9), (3.0, 2.1e9)] {
        let mut host = ScriptedHost::new(1, Noise { slow_tier_ns, ..Noise::QUIET }, mixed_ns);
        host.patience_s = patience_s;
        for row in host.run(&plan(&contenders(&[("a", 0.0)]), 10)).rows() {
            let error = |ns: &f64| (ns / mixed_ns(&row.case.name, "") - 1.0).abs();
            assert!(
                row.result().samples_ns.iter().all(|ns| error(ns) < 0.03),
                "{:?}",
                row.result().samples_ns
            );
        }
    }
}

#[test]
fn the_second_copy_meets_the_cases_in_reverse() {
    let host = quiet();
    host.run(&plan(&contenders(&[("a", 0.0)]), 3));
    let first_met = |thread| {
        let batches = host.batches.borrow();
        batches
            .iter()
            .filter(|batch| batch.0 == thread)
            .take(3)
            .map(|batch| batch.1.clone())
            .collect::<String>()
    };
    // The first thread made the check.
    assert_eq!([2, 3].map(first_met), ["012", "210"]);
}

#[test]
fn a_kernel_of_seconds_is_warmed_with_few_calls() {
    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 2.2e9);
    let report = host.run(&plan(&contenders(&[("a", 0.0)]), 1));
    assert_eq!(report.cases[0].results[0].samples_ns.len(), 5);
    assert_eq!(host.batches.borrow().len(), 12, "three to check, two to warm each copy, and five timed");
}

#[test]
fn iterations_and_warm_up_iterations_are_least_counts() {
    let solo = contenders(&[("a", 0.0)]);
    let timed =
        |head: &str| quiet().run(&plan(&format!("{head}\n{solo}"), 1)).cases[0].results[0].timed_calls;
    assert!(timed("") < 500);
    assert!((5000..6000).contains(&timed("benchmark.iterations = 5000")));

    let host = quiet();
    host.run(&plan(&format!("benchmark.warmup_iterations = 700\n{solo}"), 1));
    for thread in [2, 3] {
        let batches = host.batches.borrow();
        assert!(batches.iter().filter(|batch| batch.0 == thread).map(|batch| batch.3).sum::<u32>() > 700);
    }
}

#[test]
fn a_case_too_large_to_hold_twice_still_rests_on_two_copies() {
    let large = "[[cases]]\nop = 'relu'\ninputs = [[40000000]]";
    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 0.2e9);
    let report = host.run(&plan(&format!("{}{large}", contenders(&[("a", 0.0), ("b", 50.0)])), 0));
    assert_eq!(report.cases[0].copies, [1, 1, 1, 0, 0]);
    assert_eq!(report.cases[0].winner(), Some(0));
}
