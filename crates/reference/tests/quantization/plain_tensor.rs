//! The simplest engine: a list of numbers, rounded to its dtype after every operation.

use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, QuantDType};
use tensormark_worker::eager::{EngineTensor, Values};
use tensormark_worker::quantize::{Operand, Operator, QuantOps};

#[derive(Clone)]
pub struct PlainTensor(HostTensor);

impl PlainTensor {
    pub fn new(values: Values, shape: &[usize]) -> Result<Self, String> {
        let (dtype, bytes) = match &values {
            Values::F64(values) => (DType::F64, bytemuck::cast_slice(values)),
            Values::F32(values) => (DType::F32, bytemuck::cast_slice(values)),
            Values::F16(values) => (DType::F16, bytemuck::cast_slice(values)),
            Values::Bf16(values) => (DType::Bf16, bytemuck::cast_slice(values)),
        };
        Ok(Self(HostTensor { shape: shape.to_vec(), dtype, bytes: bytes.to_vec() }))
    }

    fn map(&self, function: impl Fn(usize, f64) -> f64) -> Result<Self, String> {
        let values = self.0.values().enumerate().map(|(position, x)| function(position, x));
        Ok(Self(HostTensor::from_values(self.0.shape.clone(), self.0.dtype, values)))
    }
}

impl EngineTensor for PlainTensor {
    type Error = String;

    fn cast(self, dtype: DType) -> Result<Self, String> {
        Ok(Self(HostTensor::from_values(self.0.shape.clone(), dtype, self.0.values())))
    }

    fn into_host(self) -> Result<HostTensor, String> {
        Ok(self.0)
    }
}

impl QuantOps for PlainTensor {
    const NARROW_TYPES: &[QuantDType] = &[QuantDType::I8, QuantDType::U8, QuantDType::I16];

    fn apply(self, operator: Operator, operand: &Operand<Self>) -> Result<Self, String> {
        self.map(|position, x| {
            let y = match operand {
                Operand::Scalar(value) => *value,
                Operand::PerChannel(Self(channels)) => {
                    let axis = channels.shape.iter().position(|&size| size > 1).unwrap_or(0);
                    let inner: usize = self.0.shape[axis + 1..].iter().product();
                    channels.get(position / inner % channels.len())
                }
            };
            match operator {
                Operator::Add => x + y,
                Operator::Subtract => x - y,
                Operator::Multiply => x * y,
                Operator::Divide => x / y,
            }
        })
    }

    fn nearest(self) -> Result<Self, String> {
        self.map(|_, x| x.round_ties_even())
    }

    fn between(self, min: f64, max: f64) -> Result<Self, String> {
        self.map(|_, x| x.clamp(min, max))
    }

    fn non_negative(self) -> Result<Self, String> {
        self.map(|_, x| f64::from(x >= 0.0))
    }

    fn into_codes(self, dtype: QuantDType) -> Result<Self, String> {
        let range = dtype.range();
        self.cast(DType::F64)?.between(range.min as f64, range.max as f64)
    }
}
