//! burn's side of a `quantize` case.

use std::rc::Rc;

use burn_tensor::{FloatDType, IntDType, Tensor, TensorData};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, QuantDType};
use tensormark_worker::eager::error_text;
use tensormark_worker::quantize::{Operand, Operator, QuantOps};

use crate::tensor::{AnyTensor, Ranked, with_rank};

impl QuantOps for AnyTensor {
    const NARROW_TYPES: &[QuantDType] = &[QuantDType::I8, QuantDType::U8, QuantDType::I16];

    fn apply(self, operator: Operator, operand: &Operand<Self>) -> Result<Self, String> {
        Ok(match operand {
            Operand::Scalar(value) => with_rank!(self, |x| with_scalar(x, operator, *value).erase()),
            Operand::PerChannel(values) => {
                with_rank!(self, |x| with_tensor(x, operator, values.clone().ranked()).erase())
            }
        })
    }

    fn nearest(self) -> Result<Self, String> {
        Ok(with_rank!(self, |x| x.round().erase()))
    }

    fn between(self, min: f64, max: f64) -> Result<Self, String> {
        Ok(with_rank!(self, |x| x.clamp(min, max).erase()))
    }

    fn non_negative(self) -> Result<Self, String> {
        Ok(with_rank!(self, |x| {
            let dtype = FloatDType::from(x.dtype());
            x.greater_equal_scalar(0.0).cast(dtype).erase()
        }))
    }

    fn into_codes(self, dtype: QuantDType) -> Result<Self, String> {
        let dtype = match dtype {
            QuantDType::I8 => IntDType::I8,
            QuantDType::U8 => IntDType::U8,
            QuantDType::I16 => IntDType::I16,
            QuantDType::I32 => IntDType::I32,
        };
        Ok(with_rank!(self, |x| {
            let codes = x.cast(dtype);
            AnyTensor::Codes(Rc::new(move || {
                codes.clone().try_into_data().map_err(error_text).map(read_codes)
            }))
        }))
    }
}

/// From the bytes, since burn's casts between all its types would make each module much larger.
fn read_codes(data: TensorData) -> HostTensor {
    let (width, is_signed) = (data.dtype().size(), data.dtype().is_int());
    let code = |bytes: &[u8]| {
        let is_negative = is_signed && bytes[width - 1] >= 0x80;
        let mut wide = [if is_negative { 0xff } else { 0 }; 4];
        wide[..width].copy_from_slice(bytes);
        f64::from(i32::from_le_bytes(wide))
    };
    let exact = if width == 4 { DType::F64 } else { DType::F32 };
    HostTensor::from_values(data.shape().to_vec(), exact, data.as_bytes().chunks(width).map(code))
}

fn with_scalar<const D: usize>(x: Tensor<D>, operator: Operator, value: f64) -> Tensor<D> {
    match operator {
        Operator::Add => x.add_scalar(value),
        Operator::Subtract => x.sub_scalar(value),
        Operator::Multiply => x.mul_scalar(value),
        Operator::Divide => x.div_scalar(value),
    }
}

fn with_tensor<const D: usize>(x: Tensor<D>, operator: Operator, values: Tensor<D>) -> Tensor<D> {
    match operator {
        Operator::Add => x.add(values),
        Operator::Subtract => x.sub(values),
        Operator::Multiply => x.mul(values),
        Operator::Divide => x.div(values),
    }
}
