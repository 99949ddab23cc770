//! The schedule of replicates.

mod lab;

use serde::{Deserialize, Serialize};

pub use lab::{Fault, Lab, Module, Pause, SET_UP_LIMIT_S, Worker};

/// Where a run stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1. It never falls.
    pub share: f64,
    pub finished_cases: usize,
    /// The cases whose rows differ from the last update's.
    pub changed: Vec<usize>,
    pub pause: Option<Pause>,
}
