//! A tensor outside any engine, as it travels from an engine to the checker.

use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::pod_read_unaligned as read;
use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use crate::DType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostTensor {
    pub shape: Vec<usize>,
    pub dtype: DType,
    /// Row-major and little-endian.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl HostTensor {
    /// Rounds each value to `dtype`.
    pub fn from_values(shape: Vec<usize>, dtype: DType, values: impl IntoIterator<Item = f64>) -> Self {
        let values = values.into_iter();
        let bytes = match dtype {
            DType::F64 => values.flat_map(f64::to_le_bytes).collect(),
            DType::F32 => values.flat_map(|value| (value as f32).to_le_bytes()).collect(),
            DType::F16 => values.flat_map(|value| f16::from_f64(value).to_le_bytes()).collect(),
            DType::Bf16 => values.flat_map(|value| bf16::from_f64(value).to_le_bytes()).collect(),
        };
        Self { shape, dtype, bytes }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() / self.dtype.bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        let bytes = |width: usize| &self.bytes[index * width..][..width];
        match self.dtype {
            DType::F64 => read(bytes(8)),
            DType::F32 => read::<f32>(bytes(4)).into(),
            DType::F16 => read::<f16>(bytes(2)).into(),
            DType::Bf16 => read::<bf16>(bytes(2)).into(),
        }
    }

    /// Tells whether two outputs are the same without sending either. Builds by different compilers
    /// may disagree on it, which costs only the sending.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.shape, self.dtype, &self.bytes).hash(&mut hasher);
        hasher.finish()
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.len()).map(|index| self.get(index))
    }
}
