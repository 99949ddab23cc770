//! The four scenarios: where the parameters start, their gradients, and their loss.

use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256Plus;
use tensormark_suite::Scenario;

/// Extreme gradients grow tenfold after this many steps.
const STEPS_PER_DECADE: usize = 20;
const NOISE: f64 = 0.1;

/// One seeded pass through a scenario. Every contender meets the same noise at the same step.
pub(super) struct ScenarioState {
    scenario: Scenario,
    random: Xoshiro256Plus,
}

impl ScenarioState {
    /// With the parameters to start from. Every rule works element by element, so they are flat.
    pub fn start(scenario: Scenario, seed: u64) -> (Self, Vec<f64>) {
        let mut state = Self { scenario, random: Xoshiro256Plus::seed_from_u64(seed) };
        let count = match scenario {
            Scenario::ExtremeGradients | Scenario::SparseGradients => 100,
            Scenario::IllConditionedQuadratic => 10,
            Scenario::NoisyGradients => 50,
        };
        let parameters = (0..count).map(|_| state.normal()).collect();
        (state, parameters)
    }

    /// `step` counts from 0.
    pub fn gradient(&mut self, step: usize, parameters: &[f64]) -> Vec<f64> {
        let element = |(index, &parameter): (usize, &f64)| match self.scenario {
            Scenario::ExtremeGradients => self.normal() * 10f64.powi((step / STEPS_PER_DECADE) as i32),
            Scenario::IllConditionedQuadratic => curvature(index) * parameter,
            Scenario::NoisyGradients => parameter + NOISE * self.normal(),
            Scenario::SparseGradients if (17 * index + step).is_multiple_of(10) => {
                (index % 20) as f64 / 10.0 - 1.0
            }
            Scenario::SparseGradients => 0.0,
        };
        parameters.iter().enumerate().map(element).collect()
    }

    fn normal(&mut self) -> f64 {
        self.random.sample(StandardNormal)
    }
}

/// The diagonal of the quadratic, whose condition number is a million.
fn curvature(index: usize) -> f64 {
    if index == 0 { 1000.0 } else { 0.001 }
}

/// Whether its gradients lead anywhere, so that the loss must fall.
pub fn checks_progress(scenario: Scenario) -> bool {
    matches!(scenario, Scenario::IllConditionedQuadratic | Scenario::NoisyGradients)
}

pub fn loss(scenario: Scenario, parameters: &[f64]) -> f64 {
    let squares = parameters.iter().map(|parameter| parameter * parameter);
    match scenario {
        Scenario::ExtremeGradients | Scenario::SparseGradients => squares.sum::<f64>().sqrt(),
        Scenario::IllConditionedQuadratic => {
            squares.enumerate().map(|(index, square)| 0.5 * curvature(index) * square).sum()
        }
        Scenario::NoisyGradients => squares.sum::<f64>() / parameters.len() as f64,
    }
}
