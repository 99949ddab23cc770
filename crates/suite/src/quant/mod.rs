//! QuantConfig: how a `quantize` case maps floats to integer codes.

mod codes;
mod validate;

use serde::{Deserialize, Serialize};

pub use self::codes::CodeRange;
use crate::keyword::keywords;

const DEFAULT_GROUP_SIZE: u32 = 32;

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
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct QuantConfig {
    /// The range of the codes.
    pub dtype: QuantDType,
    pub scheme: QuantScheme,
    /// Also turn the codes back into floats, inside the timed call.
    pub enable_fake_quant: bool,
    /// How the range of the data is found.
    pub observer_type: ObserverType,
    pub backend: QuantBackend,
    /// `Reduce` keeps the middle half of the codes.
    pub reduce_range: ReduceRange,
    /// The lowest code. Default: the lowest of `dtype` and `scheme`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qint_min: Option<i32>,
    /// The highest code. Default: the highest of `dtype` and `scheme`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qint_max: Option<i32>,
    /// The least scale.
    pub eps: f64,
    /// The weight of each new batch, for the MovingAverage observer.
    pub averaging_constant: f64,
    /// The axis along which scales differ. Default: 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ch_axis: Option<u32>,
    /// Channels per scale, for GroupWise. Default: 32.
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

impl QuantDType {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 => 2,
            Self::I32 => 4,
        }
    }
}

impl QuantScheme {
    /// Whether each scale comes with a zero point of its own.
    pub fn is_affine(self) -> bool {
        !self.is_symmetric() && !self.keeps_only_signs()
    }

    pub fn is_symmetric(self) -> bool {
        matches!(self, Self::PerTensorSymmetric | Self::PerChannelSymmetric)
    }

    pub fn keeps_only_signs(self) -> bool {
        matches!(self, Self::Binary | Self::Ternary)
    }

    fn is_int4(self) -> bool {
        matches!(self, Self::Int4PerTensor | Self::Int4PerChannel)
    }
}

impl QuantConfig {
    /// The axis along which scales differ. `None`: one scale for the whole tensor.
    pub fn channel_axis(&self) -> Option<usize> {
        use QuantScheme::{GroupWise, Int4PerChannel, PerChannelAffine, PerChannelSymmetric};
        matches!(self.scheme, PerChannelAffine | PerChannelSymmetric | Int4PerChannel | GroupWise)
            .then(|| self.ch_axis.unwrap_or(0) as usize)
    }

    /// How many neighbours along the channel axis share a scale.
    pub fn channels_per_group(&self) -> usize {
        match self.scheme {
            QuantScheme::GroupWise => self.group_size.unwrap_or(DEFAULT_GROUP_SIZE) as usize,
            _ => 1,
        }
    }

    /// For a case's default name: the scheme, and whatever differs from its defaults.
    pub fn label(&self) -> String {
        let (default, scheme) = (Self::default(), self.scheme);
        let names_its_width = scheme.is_int4() || scheme.keeps_only_signs();
        let parts = [
            Some(scheme.to_string()),
            (!names_its_width || self.dtype != default.dtype).then(|| self.dtype.to_string()),
            (self.codes() != self.widest_codes()).then(|| format!("codes {}", self.codes())),
            self.channel_axis().filter(|&axis| axis > 0).map(|axis| format!("axis {axis}")),
            (scheme == QuantScheme::GroupWise).then(|| format!("by {}", self.channels_per_group())),
            (self.observer_type != default.observer_type).then(|| self.observer_type.to_string()),
            differs(self.averaging_constant, default.averaging_constant)
                .then(|| format!("{:?}", self.averaging_constant)),
            differs(self.eps, default.eps).then(|| format!("eps {:?}", self.eps)),
            self.enable_fake_quant.then(|| "fake".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// torsh holds these numbers as f32, so its files may spell a default with more digits.
fn differs(value: f64, default: f64) -> bool {
    value as f32 != default as f32
}
