//! Stability trials within a run.

use std::future::pending;

use futures_executor::block_on;

use tensormark_report::{Changes, LiveReport, Report, StabilityResult};
use tensormark_run::run;
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, plan};

const SUITE: &str = "
contenders = [{ engine = 'burn-flex' }, { engine = 'onnxruntime' }]
stability.optimizers = [{ kind = 'sgd' }]";

#[test]
fn a_crash_or_a_hang_ends_only_its_own_trial() {
    let mut host = ScriptedHost::new(0, Noise::QUIET, |_, _| 1e3);
    host.acts = vec![
        ("extreme_gradients", "burn-flex", Act::PanicAtOnce),
        ("noisy_gradients", "burn-flex", Act::HangAtOnce),
    ];
    let report = host.run(&plan(SUITE, 0));
    let outcomes = |first| report.stability.iter().skip(first).step_by(2).map(StabilityResult::outcome);
    assert_eq!(Vec::from_iter(outcomes(0)), ["crashed", "passed", "timed out", "passed"]);
    assert_eq!(Vec::from_iter(outcomes(1)), ["unsupported"; 4]);
    assert_eq!(host.workers_started.get(), 3);
    assert!(report.complete);
    assert_eq!(Report::parse(&serde_json::to_string(&report).unwrap()).unwrap(), report);
}

#[test]
fn progress_counts_the_trials() {
    let (host, mut shares) = (ScriptedHost::new(0, Noise::QUIET, |_, _| 1e3), Vec::new());
    block_on(run(&plan(SUITE, 0), &&host, pending(), |_, progress| shares.push(progress.share)));
    assert_eq!(shares, [0.0, 0.25, 0.5, 0.75, 1.0]);
}

#[test]
fn trials_saved_one_by_one_come_back() {
    let host = ScriptedHost::new(0, Noise::QUIET, |_, _| 1e3);
    let (mut snapshot, mut rows) = (None, Vec::new());
    let report = block_on(run(&plan(SUITE, 2), &&host, pending(), |report, progress| match snapshot {
        None => snapshot = Some(serde_json::to_string(report).unwrap()),
        Some(_) => rows.extend(Changes::of(report, &progress.changed, &progress.changed_trials).parts),
    }));
    let restored =
        LiveReport::restore(&snapshot.unwrap(), &Changes { parts: rows.clone() }).unwrap().abandon();
    assert_eq!((restored.cases, restored.stability), (report.cases, report.stability));
    assert_eq!(
        rows.iter().filter(|(place, _)| (2..10).contains(place)).count(),
        4,
        "each trial that ran, once"
    );
}
