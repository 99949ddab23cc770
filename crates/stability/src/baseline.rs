//! The f64 run that a contender is held to, and how closely any right run could follow it.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256Plus;
use tensormark_protocol::Trial;
use tensormark_suite::DType;

use crate::driver::drive_with_gradients_in;
use crate::{ExactLearner, Learner};

/// The most that a nudge moves a parameter, as a share of what a step is allowed. Such nudges add up
/// to far less than the allowance, unless the run amplifies them.
const NUDGE: f64 = 0.25;

pub(super) struct Baseline {
    /// At the start, and after each step.
    pub parameters: Vec<Vec<f64>>,
    /// The largest norm up to each step. Earlier roundings do not shrink as the parameters near 0.
    scales: Vec<f64>,
    /// The step from which the run amplifies rounding, so that no two right runs stay together.
    pub chaotic_from: Option<usize>,
    /// The furthest that the nudged run strayed.
    pub stray: f64,
    /// The furthest that the parameters got from their start.
    pub travel: f64,
}

impl Baseline {
    pub fn of(trial: &Trial, per_step: f64) -> Self {
        let parameters = ExactLearner::run(trial).parameters;
        let scales = parameters.iter().scan(f64::MIN_POSITIVE, |largest, parameters| {
            *largest = l2_norm(parameters.iter().copied()).max(*largest);
            Some(*largest)
        });
        let scales: Vec<_> = scales.collect();
        let nudged = drive_with_gradients_in(DType::F64, trial, |first| {
            Ok(Nudged {
                exact: ExactLearner::new(&trial.optimizer, first),
                most: NUDGE * per_step * scales[0] / (first.len() as f64).sqrt(),
                random: Xoshiro256Plus::seed_from_u64(!trial.seed),
            })
        });
        let nudged = nudged.expect("the f64 rules return no errors").parameters;
        let strays: Vec<_> = nudged.iter().zip(&parameters).map(|(a, b)| apart(a, b)).collect();
        Self {
            chaotic_from: (0..strays.len())
                .find(|&step| strays[step] / scales[step] > per_step * step as f64 / 2.0),
            stray: strays.into_iter().fold(0.0, f64::max),
            travel: parameters.iter().map(|now| apart(now, &parameters[0])).fold(0.0, f64::max),
            parameters,
            scales,
        }
    }

    /// NaN if the f64 run ended before this step.
    pub fn relative_distance(&self, step: usize, parameters: &[f64]) -> f64 {
        self.parameters.get(step).map_or(f64::NAN, |exact| apart(parameters, exact) / self.scales[step])
    }
}

/// The f64 rule, with each parameter moved a little after each step.
struct Nudged {
    exact: ExactLearner,
    most: f64,
    random: Xoshiro256Plus,
}

impl Learner for Nudged {
    fn parameters(&self) -> Result<Vec<f64>, String> {
        self.exact.parameters()
    }

    fn step(&mut self, gradient: &[f64]) -> Result<(), String> {
        self.exact.step(gradient)?;
        self.exact.map_parameters(|value| value + self.most * self.random.random_range(-1.0..1.0));
        Ok(())
    }
}

pub(super) fn apart(a: &[f64], b: &[f64]) -> f64 {
    l2_norm(a.iter().zip(b).map(|(a, b)| a - b))
}

/// Squaring would overflow long before the values do.
pub(super) fn l2_norm(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::hypot)
}
