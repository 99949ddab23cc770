//! candle's side of a `quantize` case.

use crate::tensor::CandleTensor;
use candle_core::{DType, Result};
use tensormark_suite::QuantDType;
use tensormark_worker::quantize::{Operand, Operator, QuantOps};

impl QuantOps for CandleTensor {
    const NARROW_TYPES: &[QuantDType] = &[QuantDType::U8, QuantDType::I16];

    fn apply(self, operator: Operator, operand: &Operand<Self>) -> Result<Self> {
        match (operator, operand) {
            (Operator::Add, &Operand::Scalar(value)) => self.0 + value,
            (Operator::Subtract, &Operand::Scalar(value)) => self.0 - value,
            (Operator::Multiply, &Operand::Scalar(value)) => self.0 * value,
            (Operator::Divide, &Operand::Scalar(value)) => self.0 / value,
            (Operator::Add, Operand::PerChannel(values)) => self.broadcast_add(values),
            (Operator::Subtract, Operand::PerChannel(values)) => self.broadcast_sub(values),
            (Operator::Multiply, Operand::PerChannel(values)) => self.broadcast_mul(values),
            (Operator::Divide, Operand::PerChannel(values)) => self.broadcast_div(values),
        }
        .map(Self)
    }

    fn nearest(self) -> Result<Self> {
        self.round().map(Self)
    }

    fn between(self, min: f64, max: f64) -> Result<Self> {
        self.clamp(min, max).map(Self)
    }

    fn non_negative(self) -> Result<Self> {
        self.ge(0.0)?.to_dtype(self.dtype()).map(Self)
    }

    fn into_codes(self, dtype: QuantDType) -> Result<Self> {
        self.to_dtype(match dtype {
            QuantDType::U8 => DType::U8,
            QuantDType::I8 | QuantDType::I16 => DType::I16,
            QuantDType::I32 => DType::I32,
        })
        .map(Self)
    }
}
