//! QuantConfig: how a `quantize` case maps floats to integer codes.

use serde::{Deserialize, Serialize};

use super::Problem;
use super::keyword::keywords;
use super::problem::require;

keywords! {
    pub enum QuantDType {
        I8 = "I8" | "int8",
        U8 = "U8" | "uint8",
        I16 = "I16" | "int16",
        I32 = "I32" | "int32",
    }
}

keywords! {
    pub enum QuantScheme {
        PerTensorAffine = "PerTensorAffine",
        PerChannelAffine = "PerChannelAffine",
        PerTensorSymmetric = "PerTensorSymmetric",
        PerChannelSymmetric = "PerChannelSymmetric",
        Int4PerTensor = "Int4PerTensor",
        Int4PerChannel = "Int4PerChannel",
        MixedPrecision = "MixedPrecision",
        Binary = "Binary",
        Ternary = "Ternary",
        GroupWise = "GroupWise",
    }
}

keywords! {
    pub enum ObserverType {
        MinMax = "MinMax",
        MovingAverage = "MovingAverage",
        Histogram = "Histogram",
        Percentile = "Percentile",
        KlDivergence = "KLDivergence",
        Entropy = "Entropy",
    }
}

keywords! {
    pub enum QuantBackend {
        Native = "Native",
        Fbgemm = "Fbgemm",
        Qnnpack = "Qnnpack",
        Xnnpack = "Xnnpack",
    }
}

keywords! {
    pub enum ReduceRange {
        None = "None",
        Reduce = "Reduce",
    }
}

/// How to map floats to integer codes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "host", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct QuantConfig {
    pub dtype: QuantDType,
    pub scheme: QuantScheme,
    pub enable_fake_quant: bool,
    pub observer_type: ObserverType,
    pub backend: QuantBackend,
    pub reduce_range: ReduceRange,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qint_min: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qint_max: Option<i32>,
    pub eps: f64,
    pub averaging_constant: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ch_axis: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_size: Option<u32>,
}

impl Default for QuantConfig {
    fn default() -> Self {
        Self {
            dtype: QuantDType::I8,
            scheme: QuantScheme::PerTensorAffine,
            enable_fake_quant: false,
            observer_type: ObserverType::MinMax,
            backend: QuantBackend::Native,
            reduce_range: ReduceRange::None,
            qint_min: None,
            qint_max: None,
            eps: 1e-8,
            averaging_constant: 0.01,
            ch_axis: None,
            group_size: None,
        }
    }
}

impl QuantConfig {
    /// The axis along which scales differ. `None`: one scale for the whole tensor.
    pub fn channel_axis(&self) -> Option<usize> {
        use QuantScheme::{GroupWise, Int4PerChannel, PerChannelAffine, PerChannelSymmetric};
        matches!(self.scheme, PerChannelAffine | PerChannelSymmetric | Int4PerChannel | GroupWise)
            .then(|| self.ch_axis.unwrap_or(0) as usize)
    }

    /// For a case's default name.
    pub fn label(&self) -> String {
        format!("{} {}", self.scheme, self.dtype)
    }

    pub fn validate(&self) -> Result<(), Problem> {
        let observer = self.observer_type;
        require!(
            self.scheme != QuantScheme::MixedPrecision,
            "scheme",
            "MixedPrecision chooses a scheme per layer, so it has no meaning for one tensor"
        );
        require!(
            !matches!(observer, ObserverType::KlDivergence | ObserverType::Entropy),
            "observer_type",
            "the {observer} observer is not available; use MinMax, MovingAverage, Histogram or Percentile"
        );
        require!(
            self.backend == QuantBackend::Native,
            "backend",
            "{} is a native library and does not run in a browser; use Native",
            self.backend
        );
        Ok(())
    }

    pub(super) fn fits_rank(&self, rank: usize) -> Result<(), Problem> {
        let axis = self.channel_axis().unwrap_or(0);
        require!(axis < rank, "ch_axis", "axis {axis} is out of range for a tensor of rank {rank}");
        Ok(())
    }
}
