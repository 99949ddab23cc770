//! Storing in one dtype and computing in another.

use tensormark_suite::{Contender, DType};

use crate::eager::EngineTensor;

/// Converts tensors between two dtypes, with the engine's own cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrecisionBridge {
    /// How tensors are stored.
    pub source: DType,
    /// How they are computed.
    pub target: DType,
}

impl PrecisionBridge {
    /// `None` for a contender that computes in the dtype that it stores.
    pub fn of(contender: &Contender) -> Option<Self> {
        contender.is_bridged().then_some(Self { source: contender.dtype, target: contender.compute })
    }

    pub fn into_target<T: EngineTensor>(self, tensor: T) -> Result<T, T::Error> {
        tensor.cast(self.target)
    }

    pub fn from_target<T: EngineTensor>(self, tensor: T) -> Result<T, T::Error> {
        tensor.cast(self.source)
    }
}
