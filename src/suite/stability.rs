//! StabilityTestConfig: which optimizers to run through which hard scenarios.

use serde::{Deserialize, Serialize};

use super::keyword::keywords;
use super::problem::require;
use super::{Problem, limits};

keywords! {
    pub enum Device {
        Cpu = "cpu",
    }
}

keywords! {
    pub enum Scenario {
        ExtremeGradients = "extreme_gradients",
        IllConditionedQuadratic = "ill_conditioned_quadratic",
        NoisyGradients = "noisy_gradients",
        SparseGradients = "sparse_gradients",
    }
}

keywords! {
    #[derive(Default)]
    pub enum OptimizerKind {
        #[default]
        Sgd = "sgd",
        Adam = "adam",
        AdamW = "adamw",
        RmsProp = "rmsprop",
    }
}

/// An optimizer, with PyTorch's keys and defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct OptimizerSpec {
    pub kind: OptimizerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lr: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub momentum: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dampening: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nesterov: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub betas: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub eps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight_decay: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amsgrad: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub centered: Option<bool>,
}

/// Runs optimizers through hard scenarios, on every contender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct StabilityTestConfig {
    pub num_steps: u64,
    /// The relative distance from an f64 run that each step may add.
    pub tolerance: f64,
    /// The largest L2 norm that the parameters may reach.
    pub max_param_magnitude: f64,
    /// The least relative fall of the loss, where a scenario checks it.
    pub min_progress: f64,
    pub device: Device,
    pub scenarios: Vec<Scenario>,
    pub optimizers: Vec<OptimizerSpec>,
}

impl Default for StabilityTestConfig {
    fn default() -> Self {
        let optimizer = |&kind| OptimizerSpec { kind, lr: Some(0.001), ..OptimizerSpec::default() };
        Self {
            num_steps: 100,
            tolerance: 1e-6,
            max_param_magnitude: 1e10,
            min_progress: 1e-8,
            device: Device::Cpu,
            scenarios: Scenario::ALL.to_vec(),
            optimizers: OptimizerKind::ALL.iter().map(optimizer).collect(),
        }
    }
}

impl StabilityTestConfig {
    /// Validated, with every default written out.
    pub(super) fn resolve(&self) -> Result<Self, Problem> {
        let most = limits::STEPS;
        require!(
            (1..=most).contains(&self.num_steps),
            "num_steps",
            "must be from 1 to the limit of {most} steps"
        );
        Ok(self.clone())
    }
}
