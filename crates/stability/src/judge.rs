//! Whether a run was stable, and if not, at which step it passed which limit.

use crate::scenario::{checks_progress, loss};
use tensormark_protocol::{Curves, Trajectory, Trial};
use tensormark_suite::{Contender, Number, StabilityTestConfig};

use crate::baseline::{Baseline, apart, l2_norm};

/// Keeps the relative fall of a loss that starts at 0 finite.
const LEAST_LOSS: f64 = 1e-8;
/// A run must end within this share of the f64 run's travel, so one that never moves cannot pass.
const MOST_LAG: f64 = 0.5;
/// How many times the f64 run's loss a run may end at.
const MOST_LOSS: f64 = 2.0;
/// Another right run may stray this many times as far as the nudged one did.
const STRAY_MARGIN: f64 = 3.0;

/// The relative distance from the f64 run that each step may add.
pub fn distance_per_step(config: &StabilityTestConfig, contender: &Contender) -> f64 {
    config.tolerance.max(contender.dtype.epsilon()).max(contender.compute.epsilon())
}

#[derive(Clone, Debug)]
pub struct Stability {
    /// Names the first failure, with its step and limit.
    pub failure: Option<String>,
    /// Set when nothing failed, but a broken optimizer could have passed too: why, and the remedy.
    pub unchecked: Option<String>,
    pub curves: Curves,
}

pub fn judge(config: &StabilityTestConfig, trial: &Trial, run: &Trajectory) -> Stability {
    let dtype = trial.contender.dtype;
    let per_step = distance_per_step(config, &trial.contender);
    let baseline = Baseline::of(trial, per_step);
    let mut curves = Curves::default();
    let mut failure = None;
    for (step, parameters) in run.parameters.iter().enumerate() {
        let norm = l2_norm(parameters.iter().copied());
        let distance = baseline.relative_distance(step, parameters);
        curves.loss.push(loss(trial.scenario, parameters).into());
        curves.norm.push(norm.into());
        curves.distance.push(distance.into());

        let blow_up = blow_up(parameters, norm, config.max_param_magnitude);
        let ends_run = blow_up.is_some();
        let skipped = || {
            (run.first_skipped_step == Some(step)).then(|| format!("the gradient is not finite in {dtype}"))
        };
        let can_follow = baseline.chaotic_from.is_none_or(|from| step < from);
        let drift = || drift(distance, per_step * step as f64).filter(|_| can_follow);
        let cause = blow_up.or_else(skipped).or_else(drift);
        failure = failure.or(cause.map(|cause| format!("step {step}: {cause}")));
        if ends_run {
            break;
        }
    }
    let failure = failure.or_else(|| shortfall(config, trial, &curves.loss));
    let unchecked = why_unchecked(&baseline).filter(|_| failure.is_none());
    let failure = match run.parameters.last() {
        Some(last) if failure.is_none() && unchecked.is_none() => stall(trial, &baseline, last, per_step),
        _ => failure,
    };
    Stability { failure, unchecked, curves }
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

fn why_unchecked(baseline: &Baseline) -> Option<String> {
    if baseline.travel == 0.0 {
        return Some(
            "the f64 run never moves, so an optimizer that does nothing would pass too; raise `lr`".into(),
        );
    }
    let step =
        baseline.chaotic_from.filter(|_| STRAY_MARGIN * baseline.stray > MOST_LAG * baseline.travel)?;
    Some(format!(
        "from step {step} the run amplifies rounding so much that a right optimizer could end anywhere; \
         lower `lr` or `num_steps`, or use a wider dtype"
    ))
}

/// The limit on drift grows with every step, so in a narrow dtype only the outcome shows a stall.
fn stall(trial: &Trial, baseline: &Baseline, last: &[f64], per_step: f64) -> Option<String> {
    let (steps, exact) = (trial.num_steps, &baseline.parameters);
    let lag = apart(last, exact.last()?) / baseline.travel;
    let loss_of = |parameters: &[f64]| loss(trial.scenario, parameters);
    let (reached, wanted) = (loss_of(last), loss_of(exact.last()?));
    if lag.is_nan() || lag > MOST_LAG {
        return Some(format!(
            "step {steps}: the parameters are {:.0}% of the f64 run's whole way from where it ended, \
             above the limit of {:.0}%; the loss is {reached:.3e}, and {wanted:.3e} in f64",
            100.0 * lag,
            100.0 * MOST_LAG
        ));
    }
    // A loss may swing, and cannot be expected to fall below what a few roundings of the start leave.
    let lately = exact[exact.len() * 9 / 10..].iter().map(|it| loss_of(it)).fold(0.0, f64::max);
    let limit = MOST_LOSS * lately + (4.0 * per_step).powi(2) * loss_of(&exact[0]);
    (checks_progress(trial.scenario) && baseline.chaotic_from.is_none() && reached > limit).then(|| {
        format!("step {steps}: the loss is {reached:.3e}, above the limit of {limit:.3e}; in f64 it is {wanted:.3e}")
    })
}
