//! The real schedule and rule, on scripted durations with a known truth.

use tensormark_report::ContenderResult;
use tensormark_report::stats::Verdict;
use tensormark_testing::scripted_host::{Noise, ScriptedHost, contenders, mixed_ns, plan};

const TABLES: u64 = 30;

const DISTURBANCES: [(&str, Noise); 7] = [
    ("skew", Noise { skew: 0.1, ..Noise::QUIET }),
    ("drift", Noise { drift: 0.3, ..Noise::QUIET }),
    ("bursts", Noise { bursts: 0.2, ..Noise::QUIET }),
    ("per-copy bias", Noise { per_copy: 0.015, ..Noise::QUIET }),
    ("1 ms clock", Noise { tick_ns: 1e6, ..Noise::QUIET }),
    ("slow tier", Noise { slow_tier_ns: 30e6, ..Noise::QUIET }),
    (
        "all at once",
        Noise {
            tick_ns: 1e6,
            per_batch: 0.02,
            skew: 0.05,
            per_copy: 0.015,
            drift: 0.3,
            bursts: 0.1,
            slow_tier_ns: 30e6,
        },
    ),
];

/// The second contender's results in `TABLES` tables of ten rows.
fn tables(noise: Noise, handicap: f64, first_seed: u64) -> Vec<Vec<ContenderResult>> {
    let plan = plan(&contenders(&[("a", 0.0), ("b", handicap)]), 10);
    let table = |seed| {
        let report = ScriptedHost::new(first_seed + seed, noise, mixed_ns).run(&plan);
        report.cases.into_iter().map(|mut case| case.results.remove(1)).collect()
    };
    (0..TABLES).map(table).collect()
}

fn share(tables: &[Vec<ContenderResult>], holds: impl Fn(&ContenderResult) -> bool) -> f64 {
    tables.iter().flatten().filter(|result| holds(result)).count() as f64
        / tables.iter().flatten().count() as f64
}

/// 1% of 210 tables is 2.1, and a true rate of 1% gives more than 5 only once in fifty seeds.
const MOST_BAD_TABLES: usize = 5;

#[test]
fn identical_contenders_are_rarely_called_different() {
    let is_false =
        |result: &ContenderResult| matches!(result.verdict, Some(Verdict::Faster | Verdict::Slower));
    let mut bad_tables = 0;
    for (index, (name, noise)) in DISTURBANCES.into_iter().enumerate() {
        let tables = tables(noise, 0.0, 1000 * index as u64);
        assert!(share(&tables, is_false) < 0.01, "{name}");
        bad_tables += tables.iter().filter(|table| table.iter().any(is_false)).count();
    }
    assert!(bad_tables <= 2, "{bad_tables} of 210 tables hold a false verdict");
}

#[test]
fn intervals_hold_the_true_ratio() {
    let misses = |result: &ContenderResult| !result.ratio.unwrap().contains(1.05);
    let mut bad_tables = 0;
    for (index, (name, noise)) in DISTURBANCES.into_iter().enumerate() {
        let tables = tables(noise, 5.0, 1000 * index as u64 + 500);
        assert!(share(&tables, misses) <= 0.01, "{name}: {}", share(&tables, misses));
        bad_tables += tables.iter().filter(|table| table.iter().any(misses)).count();
    }
    assert!(bad_tables <= MOST_BAD_TABLES, "{bad_tables} of 210 tables hold an interval that misses");
}

#[test]
fn real_differences_are_found() {
    let found =
        |noise, handicap| share(&tables(noise, handicap, 0), |it| it.verdict == Some(Verdict::Slower));
    assert_eq!(found(DISTURBANCES[6].1, 25.0), 1.0);
    assert!(found(DISTURBANCES[3].1, 5.0) >= 0.95);
}

#[test]
fn equivalent_needs_evidence() {
    let equivalent = |result: &ContenderResult| result.verdict == Some(Verdict::Equivalent);
    assert!(share(&tables(Noise::QUIET, 0.0, 0), equivalent) > 0.95);
    let loud = tables(Noise { per_copy: 0.1, ..Noise::QUIET }, 0.0, 0);
    assert!(share(&loud, |result| result.verdict == Some(Verdict::Undecided)) > 0.99);
    assert!(share(&loud, |result| result.samples_ns.len() < 40) > 0.7, "hopeless pairs end early");
}
