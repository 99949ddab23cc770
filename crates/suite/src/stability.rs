//! StabilityTestConfig: which optimizers to run through which hard scenarios.

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;
use crate::problem::require;
use crate::{OptimizerKind, OptimizerSpec, Problem, limits};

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

/// Runs optimizers through hard scenarios, on every contender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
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
        for (field, value) in [("tolerance", self.tolerance), ("min_progress", self.min_progress)] {
            require!(
                value >= 0.0 && value.is_finite(),
                field,
                "must be a finite number that is not negative"
            );
        }
        require!(self.min_progress <= 1.0, "min_progress", "is a share of the first loss, so at most 1");
        let magnitude = self.max_param_magnitude;
        require!(
            magnitude > 0.0 && magnitude.is_finite(),
            "max_param_magnitude",
            "must be a finite number above 0"
        );

        let (count, most) = (self.optimizers.len(), limits::OPTIMIZERS);
        require!(count <= most, "optimizers", "{count} optimizers are over the limit of {most}");
        let resolve = |(index, spec): (usize, &OptimizerSpec)| {
            spec.resolve().map_err(|problem| problem.within(format!("optimizers[{index}]")))
        };
        let optimizers = self.optimizers.iter().enumerate().map(resolve).collect::<Result<Vec<_>, _>>()?;
        check_list("scenarios", &self.scenarios)?;
        check_list("optimizers", &optimizers)?;

        let (steps, most) = (self.num_steps * (self.scenarios.len() * count) as u64, limits::CONTENDER_STEPS);
        require!(
            steps <= most,
            "num_steps",
            "steps × scenarios × optimizers is {steps}, over the limit of {most}"
        );
        Ok(Self { optimizers, ..self.clone() })
    }
}

fn check_list<T: PartialEq>(field: &str, items: &[T]) -> Result<(), Problem> {
    require!(!items.is_empty(), field, "give at least one, or leave the key out");
    for (index, item) in items.iter().enumerate() {
        require!(!items[..index].contains(item), format!("{field}[{index}]"), "is listed twice");
    }
    Ok(())
}
