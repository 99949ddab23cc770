//! A stability trial, and how it went.

use serde::{Deserialize, Serialize};
use tensormark_suite::{Contender, Number, OptimizerSpec, Scenario};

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

/// One value at the start, and one after each step.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    pub loss: Vec<Number>,
    pub norm: Vec<Number>,
    /// Relative to an f64 run of the same update rule.
    pub distance: Vec<Number>,
}
