//! Into candle's tensors, and out of them.

use std::ops::Deref;

use bytemuck::Pod;
use candle_core::{DType as CandleDType, Device, Error, Result, Tensor, WithDType, bail};
use half::{bf16, f16};
use tensormark_protocol::Task;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, View};
use tensormark_worker::eager::{EngineTensor, Values};

/// candle's tensor, as a type of this crate, so that it can have the worker's traits.
#[derive(Clone)]
pub struct CandleTensor(pub(crate) Tensor);

impl Deref for CandleTensor {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.0
    }
}

impl CandleTensor {
    pub(crate) fn from_values(values: Values, shape: &[usize]) -> Result<Self> {
        from_values(values, shape).map(Self)
    }
}

impl EngineTensor for CandleTensor {
    type Error = Error;

    fn cast(self, dtype: DType) -> Result<Self> {
        self.to_dtype(candle_dtype(dtype)).map(Self)
    }

    fn into_host(self) -> Result<HostTensor> {
        let (dtype, bytes) = match self.dtype() {
            CandleDType::F64 => (DType::F64, bytes::<f64>(&self)?),
            CandleDType::F32 => (DType::F32, bytes::<f32>(&self)?),
            CandleDType::F16 => (DType::F16, bytes::<f16>(&self)?),
            CandleDType::BF16 => (DType::Bf16, bytes::<bf16>(&self)?),
            CandleDType::U8 | CandleDType::I16 => return self.cast(DType::F32)?.into_host(),
            CandleDType::I32 => return self.cast(DType::F64)?.into_host(),
            other => bail!("the output has dtype {other:?}"),
        };
        Ok(HostTensor { shape: self.dims().to_vec(), dtype, bytes })
    }
}

fn bytes<E: WithDType + Pod>(tensor: &Tensor) -> Result<Vec<u8>> {
    Ok(bytemuck::cast_slice(&tensor.flatten_all()?.to_vec1::<E>()?).to_vec())
}

pub(super) fn candle_dtype(dtype: DType) -> CandleDType {
    match dtype {
        DType::F64 => CandleDType::F64,
        DType::F32 => CandleDType::F32,
        DType::F16 => CandleDType::F16,
        DType::Bf16 => CandleDType::BF16,
    }
}

pub(super) fn from_values(values: Values, shape: &[usize]) -> Result<Tensor> {
    match values {
        Values::F64(values) => Tensor::from_vec(values, shape, &Device::Cpu),
        Values::F32(values) => Tensor::from_vec(values, shape, &Device::Cpu),
        Values::F16(values) => Tensor::from_vec(values, shape, &Device::Cpu),
        Values::Bf16(values) => Tensor::from_vec(values, shape, &Device::Cpu),
    }
}

/// One input, with its view.
pub(super) fn input(task: &Task, position: usize) -> Result<Tensor> {
    let input = &task.case.inputs[position];
    let stored = from_values(Values::stored(task, position), &input.stored_shape)?;
    input.view.iter().try_fold(stored, |tensor, step| match *step {
        View::Transpose(a, b) => tensor.transpose(a, b),
        View::Narrow { axis, start, length } => tensor.narrow(axis, start, length),
        View::Broadcast(ref shape) => tensor.broadcast_as(&shape[..]),
    })
}
