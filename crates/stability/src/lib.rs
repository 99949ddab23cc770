//! Optimizer stability: the scenarios, an f64 run of each update rule, and the judgement.

mod driver;
#[cfg(feature = "host")]
mod judge;
mod rule;
mod scenario;

use serde::{Deserialize, Serialize};

pub use driver::{Learner, drive};
#[cfg(feature = "host")]
pub use judge::{distance_per_step, judge};
pub use rule::ExactLearner;

use crate::suite::{Contender, OptimizerSpec, Scenario};

/// One optimizer through one scenario, on one contender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub scenario: Scenario,
    pub optimizer: OptimizerSpec,
    pub contender: Contender,
    pub seed: u64,
    pub num_steps: u64,
}

/// The parameters at the start, and after each step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trajectory {
    pub parameters: Vec<Vec<f64>>,
    /// Steps skipped for a non-finite gradient.
    pub nan_count: u64,
    /// The first of those, counted from 1.
    pub first_skipped_step: Option<usize>,
}
