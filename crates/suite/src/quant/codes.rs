//! The integers that a QuantConfig may use.

use super::{QuantConfig, QuantDType, ReduceRange};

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

impl QuantDType {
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

impl QuantConfig {
    pub fn codes(&self) -> CodeRange {
        match self.reduce_range {
            ReduceRange::None => self.written_codes(),
            ReduceRange::Reduce => self.written_codes().middle_half(),
        }
    }

    pub(super) fn written_codes(&self) -> CodeRange {
        let CodeRange { min, max } = self.widest_codes();
        CodeRange { min: self.qint_min.map_or(min, i64::from), max: self.qint_max.map_or(max, i64::from) }
    }

    pub(super) fn widest_codes(&self) -> CodeRange {
        match self.dtype {
            _ if self.scheme.keeps_only_signs() => CodeRange { min: -1, max: 1 },
            QuantDType::U8 if self.scheme.is_int4() => CodeRange { min: 0, max: 15 },
            _ if self.scheme.is_int4() => CodeRange { min: -8, max: 7 },
            dtype => dtype.range(),
        }
    }
}
