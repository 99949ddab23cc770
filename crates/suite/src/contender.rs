//! One way to run a case: engine, precision and build.

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;
use crate::problem::require;
use crate::{DType, Problem, WeightFormat, limits};

keywords! {
    #[derive(Default)]
    pub enum Engine {
        #[default]
        BurnNdarray = "burn-ndarray" | "ndarray",
        BurnFlex = "burn-flex" | "flex",
        Candle = "candle" | "candle-core",
        OnnxRuntime = "onnxruntime" | "ort" | "onnxruntime-web",
    }
}

impl Engine {
    /// The engines that every site has, and the default contenders.
    pub const BUILT_IN: [Self; 3] = [Self::BurnNdarray, Self::BurnFlex, Self::Candle];
}

/// One way to run the cases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ContenderSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub engine: Engine,
    /// How tensors are stored. Default: f32.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dtype: Option<DType>,
    /// Cast to this, run, and cast back, all inside the timed call. Default: `dtype`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compute: Option<DType>,
    /// The engine's own quantized format, for linear layers, and matmuls whose second input has rank 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weights: Option<WeightFormat>,
    /// A file made by `tensormark build`, relative to the suite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module: Option<String>,
    /// For calibration: really spend this much longer inside the timed region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handicap_percent: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    pub name: String,
    pub engine: Engine,
    pub dtype: DType,
    pub compute: DType,
    pub weights: Option<WeightFormat>,
    pub module: Option<String>,
    pub handicap_percent: f64,
}

impl From<Engine> for ContenderSpec {
    fn from(engine: Engine) -> Self {
        Self { engine, ..Self::default() }
    }
}

impl ContenderSpec {
    pub fn resolve(&self) -> Result<Contender, Problem> {
        let (handicap_percent, most) = (self.handicap_percent.unwrap_or(0.0), limits::HANDICAP_PERCENT);
        require!((0.0..=most).contains(&handicap_percent), "handicap_percent", "must be from 0 to {most}");
        if let Some(module) = &self.module {
            require!(!module.trim().is_empty(), "module", "name a file made by `tensormark build`");
            require!(self.engine != Engine::OnnxRuntime, "module", "onnxruntime has no builds of your own");
        }
        let dtype = self.dtype.unwrap_or_default();
        Ok(Contender {
            name: self.name.clone().unwrap_or_else(|| self.default_name()),
            engine: self.engine,
            dtype,
            compute: self.compute.unwrap_or(dtype),
            weights: self.weights,
            module: self.module.clone(),
            handicap_percent,
        })
    }

    /// Such as `candle f16 via f32`.
    pub fn default_name(&self) -> String {
        let dtype = self.dtype.unwrap_or_default();
        let bridge = self.compute.filter(|&compute| compute != dtype);
        let parts = [
            Some(self.engine.to_string()),
            (dtype != DType::F32 || bridge.is_some()).then(|| dtype.to_string()),
            bridge.map(|compute| format!("via {compute}")),
            self.weights.map(|weights| weights.to_string()),
            self.module.clone(),
            self.handicap_percent.filter(|&percent| percent > 0.0).map(|percent| format!("+{percent}%")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Contender {
    /// Whether the timed call casts in and back.
    pub fn is_bridged(&self) -> bool {
        self.compute != self.dtype
    }

    pub fn to_spec(&self) -> ContenderSpec {
        ContenderSpec {
            name: Some(self.name.clone()),
            engine: self.engine,
            dtype: Some(self.dtype),
            compute: Some(self.compute),
            weights: self.weights,
            module: self.module.clone(),
            handicap_percent: (self.handicap_percent > 0.0).then_some(self.handicap_percent),
        }
    }
}
