//! The floating-point types that a tensor can be stored or computed in.

use half::{bf16, f16};

use crate::keyword::keywords;

keywords! {
    #[derive(Default)]
    pub enum DType {
        #[default]
        F32 = "f32" | "float32" | "fp32" | "float" | "single",
        F64 = "f64" | "float64" | "fp64" | "double",
        F16 = "f16" | "float16" | "fp16" | "half",
        Bf16 = "bf16" | "bfloat16",
    }
}

impl DType {
    pub fn bytes(self) -> usize {
        match self {
            Self::F64 => 8,
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
        }
    }

    /// The gap between 1 and the next value.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F64 => f64::EPSILON,
            Self::F32 => f32::EPSILON.into(),
            Self::F16 => f16::EPSILON.into(),
            Self::Bf16 => bf16::EPSILON.into(),
        }
    }

    /// The value that a tensor of this dtype holds when it is filled with `value`.
    #[inline]
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::F64 => value,
            Self::F32 => f64::from(value as f32),
            Self::F16 => f16::from_f64(value).into(),
            Self::Bf16 => bf16::from_f64(value).into(),
        }
    }
}
