//! Takes any optimizer through a scenario.

use tensormark_protocol::{Trajectory, Trial};
use tensormark_suite::DType;

use crate::scenario::ScenarioState;

/// Parameters, and the optimizer that moves them. An `Err` holds the library's own words.
pub trait Learner {
    fn parameters(&self) -> Result<Vec<f64>, String>;
    fn step(&mut self, gradient: &[f64]) -> Result<(), String>;
}

/// `start` gets the first parameters. They and each gradient are rounded to the contender's dtype.
pub fn drive<L: Learner>(
    trial: &Trial,
    start: impl FnOnce(&[f64]) -> Result<L, String>,
) -> Result<Trajectory, String> {
    drive_with_gradients_in(trial.contender.dtype, trial, start)
}

pub(super) fn drive_with_gradients_in<L: Learner>(
    gradient_dtype: DType,
    trial: &Trial,
    start: impl FnOnce(&[f64]) -> Result<L, String>,
) -> Result<Trajectory, String> {
    let rounded =
        |dtype: DType, values: Vec<f64>| values.into_iter().map(|it| dtype.round(it)).collect::<Vec<_>>();
    let is_finite = |values: &[f64]| values.iter().all(|value| value.is_finite());
    let (mut state, first) = ScenarioState::start(trial.scenario, trial.seed);
    let mut learner = start(&rounded(trial.contender.dtype, first))?;
    let mut trajectory = Trajectory { parameters: vec![learner.parameters()?], ..Trajectory::default() };
    for step in 0..trial.num_steps as usize {
        let parameters = &trajectory.parameters[step];
        if !is_finite(parameters) {
            break;
        }
        let gradient = rounded(gradient_dtype, state.gradient(step, parameters));
        if is_finite(&gradient) {
            learner.step(&gradient)?;
        } else {
            trajectory.nan_count += 1;
            trajectory.first_skipped_step.get_or_insert(step + 1);
        }
        trajectory.parameters.push(learner.parameters()?);
    }
    Ok(trajectory)
}
