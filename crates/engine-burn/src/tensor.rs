//! burn's tensors, with a rank that is chosen at run time.

use std::rc::Rc;

use burn_tensor::{DType as BurnDType, Device, Tensor, TensorData};
use tensormark_protocol::Task;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, View};
use tensormark_worker::eager::{EngineTensor, Values, error_text};

/// A rank is only a thin typed wrapper in burn, so its kernels are still compiled once.
#[derive(Clone)]
pub enum AnyTensor {
    Rank1(Tensor<1>),
    Rank2(Tensor<2>),
    Rank3(Tensor<3>),
    Rank4(Tensor<4>),
    Rank5(Tensor<5>),
    Rank6(Tensor<6>),
    /// An integer tensor of any rank, with the way to read it.
    Codes(Rc<dyn Fn() -> Result<HostTensor, String>>),
}

/// Evaluates an expression on the `Tensor<D>` inside an [`AnyTensor`].
macro_rules! with_rank {
    ($tensor:expr, |$x:ident| $body:expr) => {
        match $tensor {
            AnyTensor::Rank1($x) => $body,
            AnyTensor::Rank2($x) => $body,
            AnyTensor::Rank3($x) => $body,
            AnyTensor::Rank4($x) => $body,
            AnyTensor::Rank5($x) => $body,
            AnyTensor::Rank6($x) => $body,
            AnyTensor::Codes(_) => unreachable!("codes are only read"),
        }
    };
}

pub(super) use with_rank;

/// A `Tensor<D>`.
pub(super) trait Ranked {
    fn erase(self) -> AnyTensor;

    fn recover(tensor: AnyTensor) -> Self;
}

macro_rules! ranks {
    ($($variant:ident = $rank:literal),+) => {
        $(impl Ranked for Tensor<$rank> {
            fn erase(self) -> AnyTensor {
                AnyTensor::$variant(self)
            }

            fn recover(tensor: AnyTensor) -> Self {
                let AnyTensor::$variant(tensor) = tensor else { unreachable!("ranks are validated") };
                tensor
            }
        })+

        fn from_data(data: TensorData, device: &Device) -> AnyTensor {
            let options = (device, data.dtype());
            match data.rank() {
                $($rank => AnyTensor::$variant(Tensor::from_data(data, options)),)+
                _ => unreachable!("ranks are validated"),
            }
        }
    };
}

ranks!(Rank1 = 1, Rank2 = 2, Rank3 = 3, Rank4 = 4, Rank5 = 5, Rank6 = 6);

impl AnyTensor {
    pub(super) fn ranked<T: Ranked>(self) -> T {
        T::recover(self)
    }
}

impl EngineTensor for AnyTensor {
    type Error = String;

    fn cast(self, dtype: DType) -> Result<Self, String> {
        Ok(with_rank!(self, |x| x.cast(burn_dtype(dtype)).erase()))
    }

    fn into_host(self) -> Result<HostTensor, String> {
        if let Self::Codes(read) = self {
            return read();
        }
        let data = with_rank!(self, |x| x.try_into_data()).map_err(error_text)?;
        let dtype = DType::ALL.iter().find(|&&dtype| burn_dtype(dtype) == data.dtype());
        let dtype = *dtype.ok_or_else(|| format!("the output has dtype {:?}", data.dtype()))?;
        Ok(HostTensor { shape: data.shape().to_vec(), dtype, bytes: data.as_bytes().to_vec() })
    }
}

pub(super) fn burn_dtype(dtype: DType) -> BurnDType {
    match dtype {
        DType::F64 => BurnDType::F64,
        DType::F32 => BurnDType::F32,
        DType::F16 => BurnDType::F16,
        DType::Bf16 => BurnDType::BF16,
    }
}

pub(super) fn from_values(values: Values, shape: &[usize], device: &Device) -> AnyTensor {
    let shape = shape.to_vec();
    let data = match values {
        Values::F64(values) => TensorData::new(values, shape),
        Values::F32(values) => TensorData::new(values, shape),
        Values::F16(values) => TensorData::new(values, shape),
        Values::Bf16(values) => TensorData::new(values, shape),
    };
    from_data(data, device)
}

/// One input with its view, and with leading axes of size 1 up to `rank`.
///
/// Those axes are there from the start, because adding one to a view makes burn copy it.
pub(super) fn input(task: &Task, position: usize, rank: usize, device: &Device) -> AnyTensor {
    let input = &task.case.inputs[position];
    let padded = |shape: &[usize]| [&vec![1; rank - shape.len()], shape].concat();
    let mut tensor = from_values(Values::stored(task, position), &padded(&input.stored_shape), device);
    let mut added = rank - input.stored_shape.len();
    for step in &input.view {
        tensor = match *step {
            View::Transpose(a, b) => with_rank!(tensor, |x| x.swap_dims(added + a, added + b).erase()),
            View::Narrow { axis, start, length } => {
                with_rank!(tensor, |x| x.narrow(added + axis, start, length).erase())
            }
            View::Broadcast(ref shape) => {
                added = rank - shape.len();
                with_rank!(tensor, |x| expand(x, padded(shape)).erase())
            }
        };
    }
    tensor
}

/// burn's `Linear` holds its weight as `[in, out]`, row by row.
pub(crate) fn dense_transpose(matrix: AnyTensor, device: &Device) -> Result<AnyTensor, String> {
    Ok(from_data(matrix.ranked::<Tensor<2>>().transpose().try_into_data().map_err(error_text)?, device))
}

fn expand<const D: usize>(tensor: Tensor<D>, shape: Vec<usize>) -> Tensor<D> {
    tensor.expand(burn_tensor::Shape::from(shape))
}
