//! Whether a run was stable, and if not, at which step it passed which limit.

use crate::scenario::{checks_progress, loss};
use tensormark_protocol::{Curves, Trajectory, Trial};
use tensormark_suite::{Contender, Number, StabilityTestConfig};

use crate::ExactLearner;

/// Keeps the relative fall of a loss that starts at 0 finite.
const LEAST_LOSS: f64 = 1e-8;

/// The relative distance from the f64 run that each step may add.
pub fn distance_per_step(config: &StabilityTestConfig, contender: &Contender) -> f64 {
    config.tolerance.max(contender.dtype.epsilon()).max(contender.compute.epsilon())
}

#[derive(Clone, Debug)]
pub struct Stability {
    /// Names the first failure, with its step and limit. None if the run passed.
    pub failure: Option<String>,
    pub curves: Curves,
}

pub fn judge(config: &StabilityTestConfig, trial: &Trial, run: &Trajectory) -> Stability {
    let exact = ExactLearner::run(trial);
    let dtype = trial.contender.dtype;
    let per_step = distance_per_step(config, &trial.contender);
    let mut curves = Curves::default();
    let mut failure = None;
    for (step, parameters) in run.parameters.iter().enumerate() {
        let norm = l2_norm(parameters.iter().copied());
        let distance =
            exact.parameters.get(step).map_or(f64::NAN, |exact| relative_distance(parameters, exact));
        curves.loss.push(loss(trial.scenario, parameters).into());
        curves.norm.push(norm.into());
        curves.distance.push(distance.into());

        let blow_up = blow_up(parameters, norm, config.max_param_magnitude);
        let ends_run = blow_up.is_some();
        let skipped = || {
            (run.first_skipped_step == Some(step)).then(|| format!("the gradient is not finite in {dtype}"))
        };
        let cause = blow_up.or_else(skipped).or_else(|| drift(distance, per_step * step as f64));
        failure = failure.or(cause.map(|cause| format!("step {step}: {cause}")));
        if ends_run {
            break;
        }
    }
    Stability { failure: failure.or_else(|| shortfall(config, trial, &curves.loss)), curves }
}

fn blow_up(parameters: &[f64], norm: f64, most: f64) -> Option<String> {
    match parameters.iter().position(|parameter| !parameter.is_finite()) {
        Some(index) => Some(format!("parameter {index} is {}, which is not finite", parameters[index])),
        None => (norm > most)
            .then(|| format!("the parameters' norm is {norm:.2e}, above max_param_magnitude ({most:e})")),
    }
}

fn drift(distance: f64, limit: f64) -> Option<String> {
    (distance.is_nan() || distance > limit).then(|| {
        format!(
            "the relative distance from the f64 run is {distance:.2e}, above the limit of {limit:.2e} \
             (the larger of tolerance and the dtype's epsilon, per step)"
        )
    })
}

/// What only the end of a run can show.
fn shortfall(config: &StabilityTestConfig, trial: &Trial, losses: &[Number]) -> Option<String> {
    let (steps, least) = (trial.num_steps, config.min_progress);
    let Some(last) = losses.get(steps as usize) else {
        return Some(format!("the run ended before step {steps}"));
    };
    let (first, last) = (losses[0].0, last.0);
    let progress = (first - last) / first.max(LEAST_LOSS);
    (checks_progress(trial.scenario) && progress < least).then(|| {
        format!(
            "step {steps}: the loss went from {first:.3e} to {last:.3e}, \
             a progress of {progress:.2e}, below min_progress ({least:e})"
        )
    })
}

fn relative_distance(parameters: &[f64], exact: &[f64]) -> f64 {
    let apart = l2_norm(parameters.iter().zip(exact).map(|(actual, exact)| actual - exact));
    apart / l2_norm(exact.iter().copied()).max(f64::MIN_POSITIVE)
}

/// Squaring would overflow long before the values do.
fn l2_norm(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::hypot)
}
