//! The real schedule and rule, on scripted durations with a known truth.

use tensormark_report::ContenderResult;
use tensormark_report::stats::Verdict;
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, mixed_ns, plan};

const TABLES: u64 = 20;

/// Two speeds and two compiled copies, as they were measured on a shared host.
pub const SHARED_MACHINE: Noise = Noise { per_batch: 0.03, two_speeds: 0.3, per_copy: 0.003, ..Noise::QUIET };

const DISTURBANCES: [(&str, Noise); 7] = [
    ("two speeds", SHARED_MACHINE),
    ("skew", Noise { skew: 0.1, ..Noise::QUIET }),
    ("drift", Noise { drift: 0.3, ..Noise::QUIET }),
    ("bursts", Noise { bursts: 0.2, ..Noise::QUIET }),
    ("1 ms clock", Noise { tick_ns: 1e6, ..Noise::QUIET }),
    ("slow tier", Noise { slow_tier_ns: 30e6, ..Noise::QUIET }),
    (
        "all at once",
        Noise { tick_ns: 100e3, skew: 0.05, drift: 0.3, bursts: 0.1, slow_tier_ns: 30e6, ..SHARED_MACHINE },
    ),
];

const CASES: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

/// The second contender's results in `TABLES` tables of ten rows, in each of which it does `act`.
fn tables(noise: Noise, handicap: f64, act: Option<Act>, first_seed: u64) -> Vec<Vec<ContenderResult>> {
    let plan = plan(&contenders(&[("a", 0.0), ("b", handicap)]), CASES.len());
    let table = |seed| {
        let mut host = ScriptedHost::new(first_seed + seed, noise, mixed_ns);
        host.acts = act.into_iter().flat_map(|act| CASES.map(|case| (case, "b", act))).collect();
        host.run(&plan).cases.into_iter().map(|mut case| case.results.remove(1)).collect()
    };
    (0..TABLES).map(table).collect()
}

fn share(tables: &[Vec<ContenderResult>], holds: impl Fn(&ContenderResult) -> bool) -> f64 {
    tables.iter().flatten().filter(|result| holds(result)).count() as f64
        / tables.iter().flatten().count() as f64
}

fn is(verdict: Verdict) -> impl Fn(&ContenderResult) -> bool {
    move |result| result.verdict == Some(verdict)
}

fn is_different(result: &ContenderResult) -> bool {
    matches!(result.verdict, Some(Verdict::Faster | Verdict::Slower))
}

/// 1% of 140 tables is 1.4, and a true rate of 1% gives more than 4 only once in seventy seeds.
const MOST_BAD_TABLES: usize = 4;

#[test]
fn identical_contenders_are_rarely_called_different() {
    let mut bad_tables = 0;
    for (index, (name, noise)) in DISTURBANCES.into_iter().enumerate() {
        let tables = tables(noise, 0.0, None, 1000 * index as u64);
        assert!(share(&tables, is_different) < 0.01, "{name}");
        bad_tables += tables.iter().filter(|table| table.iter().any(is_different)).count();
    }
    assert!(bad_tables <= 1, "{bad_tables} of 140 tables hold a false verdict");
}

#[test]
fn intervals_hold_the_true_ratio() {
    let misses = |result: &ContenderResult| !result.ratio.unwrap().contains(1.05);
    let mut bad_tables = 0;
    for (index, (name, noise)) in DISTURBANCES.into_iter().enumerate() {
        let tables = tables(noise, 5.0, None, 1000 * index as u64 + 500);
        assert!(share(&tables, misses) <= 0.01, "{name}: {}", share(&tables, misses));
        bad_tables += tables.iter().filter(|table| table.iter().any(misses)).count();
    }
    assert!(bad_tables <= MOST_BAD_TABLES, "{bad_tables} of 140 tables hold an interval that misses");
}

#[test]
fn real_differences_are_found() {
    let found = |noise, handicap| share(&tables(noise, handicap, None, 0), is(Verdict::Slower));
    assert_eq!(found(DISTURBANCES[6].1, 25.0), 1.0);
    assert!(found(SHARED_MACHINE, 5.0) >= 0.95);
}

#[test]
fn equivalent_needs_evidence() {
    assert!(share(&tables(Noise::QUIET, 0.0, None, 0), is(Verdict::Equivalent)) > 0.95);
    let loud = tables(Noise { per_batch: 0.8, ..Noise::QUIET }, 0.0, None, 0);
    assert!(share(&loud, is(Verdict::Undecided)) > 0.99);
    assert!(share(&loud, |result| result.samples_ns.len() < 288) > 0.7, "hopeless pairs end early");
}

#[test]
fn one_odd_copy_widens_the_interval_and_makes_no_verdict() {
    for (noise, factor) in [(Noise::QUIET, 1.14), (SHARED_MACHINE, 1.14), (Noise::QUIET, 7.0)] {
        let tables = tables(noise, 0.0, Some(Act::OddCopy(factor)), 0);
        assert!(share(&tables, is_different) < 0.01, "{factor}: {}", share(&tables, is_different));
        assert!(share(&tables, |result| result.ratio.unwrap().contains(1.0)) >= 0.99);
    }
}

/// It is 10% faster on most calls, and in all 35% slower.
#[test]
fn a_contenders_own_slow_calls_are_not_trimmed_away() {
    for noise in [Noise::QUIET, SHARED_MACHINE] {
        for act in [Act::SlowCalls(0.25, 3.0), Act::SlowCalls(0.05, 11.0)] {
            let plan = plan(&contenders(&[("a", 100.0 / 9.0), ("b", 0.0)]), CASES.len());
            let table = |seed| {
                let mut host = ScriptedHost::new(seed, noise, mixed_ns);
                host.acts = CASES.map(|case| (case, "b", act)).into();
                host.run(&plan).cases.into_iter().map(|mut case| case.results.remove(1)).collect()
            };
            let tables: Vec<Vec<_>> = (0..TABLES).map(table).collect();
            let (faster, slower) = (share(&tables, is(Verdict::Faster)), share(&tables, is(Verdict::Slower)));
            let holds = share(&tables, |result| result.ratio.unwrap().contains(1.35));
            assert!(holds >= 0.9, "{act:?}: {holds} of the intervals hold the ratio of all the time");
            assert!(faster <= 0.01 && slower >= 0.8, "{act:?}: {faster} faster, {slower} slower");
        }
    }
}
