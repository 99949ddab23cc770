//! burn's side of a `quantize` case.

use std::rc::Rc;

use burn_tensor::{FloatDType, IntDType, Tensor};

use super::tensor::{AnyTensor, Ranked, with_rank};
use crate::engines::quantize::{Operand, Operator, QuantOps};
use crate::suite::QuantDType;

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
        let readable = if dtype == IntDType::I32 { FloatDType::F64 } else { FloatDType::F32 };
        Ok(with_rank!(self, |x| {
            let codes = x.cast(dtype);
            AnyTensor::Codes(Rc::new(move || codes.clone().cast(readable).erase()))
        }))
    }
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
