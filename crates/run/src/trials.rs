//! The stability trials of a plan: each scenario, with each optimizer, on each contender.

use tensormark_protocol::{Curves, Trajectory, Trial};
use tensormark_report::{StabilityResult, Status};
use tensormark_stability::{Stability, judge};
use tensormark_suite::support::optimizer::unsupported_reason;
use tensormark_suite::{Number, Plan, StabilityTestConfig};

use crate::{Host, Worker, WorkerPool};

pub fn trial_count(plan: &Plan) -> usize {
    entries(plan).count()
}

/// One row per trial, before any has run.
pub(super) fn pending(plan: &Plan) -> Vec<StabilityResult> {
    let row = |entry: Entry| match entry.unsupported_reason() {
        Some(reason) => entry.unfinished(Status::Unsupported, reason),
        None => StabilityResult { error_message: None, ..entry.unfinished(Status::Waiting, String::new()) },
    };
    entries(plan).map(row).collect()
}

/// Reports each supported trial as it ends, with its place in [`pending`].
pub(super) async fn run<L: Host>(
    plan: &Plan,
    pool: &mut WorkerPool<'_, L>,
    mut on_result: impl FnMut(usize, StabilityResult),
) -> Result<(), String> {
    let limit_s = plan.suite.benchmark.benchmark_timeout_s;
    for (index, entry) in entries(plan).enumerate().filter(|(_, entry)| entry.unsupported_reason().is_none())
    {
        let worker = &mut pool.workers[entry.place];
        let result = match worker.ask(async |worker| worker.train(entry.trial.clone(), limit_s).await).await {
            Ok(trajectory) => judge_trial(entry.config, &entry.trial, entry.label, &trajectory),
            Err(fault) => entry.unfinished(fault.status(), fault.to_string()),
        };
        pool.require_code()?;
        on_result(index, result);
    }
    Ok(())
}

/// `optimizer` is the trial's label.
pub fn judge_trial(
    config: &StabilityTestConfig,
    trial: &Trial,
    optimizer: String,
    run: &Trajectory,
) -> StabilityResult {
    let Stability { failure, unchecked, curves } = judge(config, trial, run);
    StabilityResult {
        scenario: trial.scenario,
        optimizer,
        contender: trial.contender.name.clone(),
        status: if unchecked.is_some() { Status::Unchecked } else { Status::Ok },
        passed: failure.is_none() && unchecked.is_none(),
        final_loss: curves.loss.last().copied(),
        max_param_magnitude: curves.norm.iter().map(|norm| norm.0).reduce(f64::max).map(Number),
        nan_count: run.nan_count,
        error_message: failure.or(unchecked),
        curves,
    }
}

struct Entry<'a> {
    config: &'a StabilityTestConfig,
    trial: Trial,
    label: String,
    place: usize,
}

fn entries(plan: &Plan) -> impl Iterator<Item = Entry<'_>> {
    let mut entries = Vec::new();
    if let Some(config) = &plan.suite.stability {
        let (seed, num_steps) = (plan.suite.seed, config.num_steps);
        for &scenario in &config.scenarios {
            for optimizer in &config.optimizers {
                let label = optimizer.label_among(&config.optimizers);
                entries.extend(plan.contenders.iter().cloned().enumerate().map(|(place, contender)| {
                    let trial = Trial { scenario, optimizer: optimizer.clone(), contender, seed, num_steps };
                    Entry { config, trial, label: label.clone(), place }
                }));
            }
        }
    }
    entries.into_iter()
}

impl Entry<'_> {
    fn unsupported_reason(&self) -> Option<String> {
        unsupported_reason(&self.trial.contender, &self.trial.optimizer)
    }

    fn unfinished(self, status: Status, message: String) -> StabilityResult {
        StabilityResult {
            scenario: self.trial.scenario,
            optimizer: self.label,
            contender: self.trial.contender.name,
            status,
            passed: false,
            final_loss: None,
            max_param_magnitude: None,
            nan_count: 0,
            error_message: Some(message),
            curves: Curves::default(),
        }
    }
}
