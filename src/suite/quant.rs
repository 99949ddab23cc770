//! QuantConfig: how a `quantize` case maps floats to integer codes.

use serde::{Deserialize, Serialize};

use super::Problem;
use super::keyword::keywords;
use super::problem::require;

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
#[cfg_attr(feature = "host", derive(schemars::JsonSchema))]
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

    pub fn range(self) -> CodeRange {
        let (min, max) = match self {
            Self::I8 => (i8::MIN.into(), i8::MAX.into()),
            Self::U8 => (u8::MIN.into(), u8::MAX.into()),
            Self::I16 => (i16::MIN.into(), i16::MAX.into()),
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
        };
        CodeRange { min, max }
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

/// The lowest and the highest code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeRange {
    pub min: i64,
    pub max: i64,
}

impl CodeRange {
    pub fn steps(self) -> i64 {
        self.max - self.min
    }

    /// A symmetric scheme's zero point: 0 for I8, and 128 for U8.
    pub fn middle(self) -> i64 {
        self.max - self.steps() / 2
    }

    pub fn holds(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    fn middle_half(self) -> Self {
        let (centre, reach) = ((self.min + self.max) / 2, self.steps() / 4);
        Self { min: centre - reach, max: centre + reach }
    }
}

impl std::fmt::Display for CodeRange {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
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

    pub fn codes(&self) -> CodeRange {
        match self.reduce_range {
            ReduceRange::None => self.written_codes(),
            ReduceRange::Reduce => self.written_codes().middle_half(),
        }
    }

    fn written_codes(&self) -> CodeRange {
        let CodeRange { min, max } = self.widest_codes();
        CodeRange { min: self.qint_min.map_or(min, i64::from), max: self.qint_max.map_or(max, i64::from) }
    }

    fn widest_codes(&self) -> CodeRange {
        match self.dtype {
            _ if self.scheme.keeps_only_signs() => CodeRange { min: -1, max: 1 },
            QuantDType::U8 if self.scheme.is_int4() => CodeRange { min: 0, max: 15 },
            _ if self.scheme.is_int4() => CodeRange { min: -8, max: 7 },
            dtype => dtype.range(),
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

    /// Refuses every value that would otherwise have no effect.
    pub fn validate(&self) -> Result<(), Problem> {
        let scheme = self.scheme;
        require!(
            scheme != QuantScheme::MixedPrecision,
            "scheme",
            "MixedPrecision chooses a scheme per layer, so it has no meaning for one tensor"
        );
        require!(
            self.backend == QuantBackend::Native,
            "backend",
            "{} is a native library and does not run in a browser; use Native",
            self.backend
        );
        require!(self.eps > 0.0 && self.eps.is_finite(), "eps", "must be a finite number above 0");
        require!(
            self.ch_axis.is_none() || self.channel_axis().is_some(),
            "ch_axis",
            "{scheme} has one scale for the whole tensor; leave `ch_axis` out, or use a per-channel scheme"
        );
        require!(
            self.group_size.is_none() || scheme == QuantScheme::GroupWise,
            "group_size",
            "{scheme} has no groups; leave `group_size` out, or use GroupWise"
        );
        require!(self.group_size != Some(0), "group_size", "must be at least 1");
        self.check_observer()?;
        self.check_codes()
    }

    fn check_observer(&self) -> Result<(), Problem> {
        let (scheme, observer, constant) = (self.scheme, self.observer_type, self.averaging_constant);
        require!(
            !matches!(observer, ObserverType::KlDivergence | ObserverType::Entropy),
            "observer_type",
            "the {observer} observer is not available; use MinMax, MovingAverage, Histogram or Percentile"
        );
        require!(
            !scheme.keeps_only_signs()
                || matches!(observer, ObserverType::MinMax | ObserverType::MovingAverage),
            "observer_type",
            "{scheme} has no range for the {observer} observer to trim; use MinMax or MovingAverage"
        );
        require!(constant > 0.0 && constant < 1.0, "averaging_constant", "must be above 0 and below 1");
        require!(
            observer == ObserverType::MovingAverage || !differs(constant, Self::default().averaging_constant),
            "averaging_constant",
            "the {observer} observer does not average; leave `averaging_constant` out, or use MovingAverage"
        );
        Ok(())
    }

    fn check_codes(&self) -> Result<(), Problem> {
        let (scheme, dtype) = (self.scheme, self.dtype);
        let (widest, written) = (self.widest_codes(), self.written_codes());
        let signs = scheme.keeps_only_signs();
        require!(!signs || dtype == QuantDType::I8, "dtype", "{scheme} codes are I8, not {dtype}");
        require!(
            !scheme.is_int4() || dtype.bytes() == 1,
            "dtype",
            "{scheme} codes are I8 or U8, not {dtype}"
        );
        for (field, code, end) in
            [("qint_min", written.min, widest.min), ("qint_max", written.max, widest.max)]
        {
            require!(!signs || code == end, field, "{scheme} codes always run from {widest}");
            let fits = (widest.min..=widest.max).contains(&code);
            require!(fits, field, "{code} is outside the codes of {scheme} {dtype}, which run from {widest}");
        }
        // A symmetric scheme needs a code on each side of zero.
        let least = if scheme.is_symmetric() { 2 } else { 1 };
        require!(written.steps() >= least, "qint_max", "must be at least {least} above `qint_min`");
        require!(self.codes().steps() >= least, "reduce_range", "the codes {written} are too few to halve");
        Ok(())
    }

    pub(super) fn fits_rank(&self, rank: usize) -> Result<(), Problem> {
        let axis = self.channel_axis().unwrap_or(0);
        require!(axis < rank, "ch_axis", "axis {axis} is out of range for a tensor of rank {rank}");
        Ok(())
    }
}

/// torsh holds these numbers as f32, so its files may spell a default with more digits.
fn differs(value: f64, default: f64) -> bool {
    value as f32 != default as f32
}
