//! What to run. A [`Suite`] is the file as a user writes it; a [`Plan`] is the same thing
//! validated and resolved, and is the only form that reaches an engine.
//!
//! It must not know any engine's library, or anything about timing and results.

mod benchmark;
#[cfg(feature = "files")]
mod bulk;
mod case;
mod case_spec;
mod contender;
mod conv;
mod data;
mod deviation;
mod dims;
mod dtype;
mod input;
mod keyword;
pub mod limits;
#[cfg(feature = "files")]
mod locate;
mod number;
mod op;
mod optimizer;
#[cfg(feature = "files")]
mod parse;
mod per_axis;
mod plan;
#[cfg(feature = "files")]
pub mod presets;
mod problem;
mod quant;
pub mod quantization;
mod shape_rule;
mod stability;
pub mod support;
pub mod tensor;
mod view;
mod weights;
mod workload;

pub use benchmark::BenchmarkConfig;
pub use case::{Case, SweepPoint};
pub use case_spec::CaseSpec;
pub use contender::{Contender, ContenderSpec, Engine};
pub use conv::{ConvAxis, ConvGeometry, ConvOptions, ConvTransposeOptions, PoolOptions};
pub use deviation::Deviation;
pub use dims::{Dim, Dims, shape_label};
pub use dtype::DType;
pub use input::{Fill, Input, InputSpec};
pub use keyword::same_word;
pub use number::Number;
pub use op::{Op, OpKind, Signature};
pub use optimizer::{Hyperparameters, OptimizerKind, OptimizerSpec};
#[cfg(feature = "files")]
pub use parse::Format;
pub use per_axis::{Padding, PerAxis};
pub use plan::Plan;
pub use problem::{Position, Problem, Problems};
pub use quant::{CodeRange, ObserverType, QuantBackend, QuantConfig, QuantDType, QuantScheme, ReduceRange};
use serde::{Deserialize, Serialize};
pub use stability::{Device, Scenario, StabilityTestConfig};
pub use view::{Layout, View, ViewSpec};
pub use weights::WeightFormat;
pub use workload::{LeftOut, MOST_LEFT_OUT_PERCENT};

/// Cases, and the contenders to run them on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Suite {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What the suite holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The cases add up to one piece of work. So they do with any `count` above 1, or with `left_out`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub workload: bool,
    /// The model is quantized, and float layers stand in for its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub float_stand_in: bool,
    /// The same seed gives the same input tensors everywhere.
    pub seed: u64,
    /// Times closer than this count as equivalent.
    pub margin_percent: f64,
    /// Keep every output and reference value in the report.
    pub keep_outputs: bool,
    pub benchmark: BenchmarkConfig,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stability: Option<StabilityTestConfig>,
    /// The first is the baseline. With none: burn-ndarray, burn-flex and candle in f32.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contenders: Vec<ContenderSpec>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<CaseSpec>,
    /// The parts of the model that no case stands for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
}

impl Default for Suite {
    fn default() -> Self {
        Self {
            name: None,
            description: None,
            workload: false,
            float_stand_in: false,
            seed: 0,
            margin_percent: 2.0,
            keep_outputs: false,
            benchmark: BenchmarkConfig::default(),
            stability: None,
            contenders: Vec::new(),
            cases: Vec::new(),
            left_out: Vec::new(),
        }
    }
}
