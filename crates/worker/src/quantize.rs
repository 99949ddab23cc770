//! The timed call of a `quantize` case, written once over the operations that every engine has.

use tensormark_protocol::{Loaded, Task};
use tensormark_suite::quantization::{Groups, Parameters, input_values, scale_limits};
use tensormark_suite::{CodeRange, DType, QuantConfig, QuantDType, QuantScheme};

use crate::eager::{EngineTensor, Operation, Values};

/// Each method is one call of the library.
pub trait QuantOps: EngineTensor + 'static {
    /// The library's integer types that are narrower than I32, narrowest first.
    const NARROW_TYPES: &[QuantDType];

    fn apply(self, operator: Operator, operand: &Operand<Self>) -> Result<Self, Self::Error>;

    /// To the nearest whole number. A half may go either way.
    fn nearest(self) -> Result<Self, Self::Error>;

    fn between(self, min: f64, max: f64) -> Result<Self, Self::Error>;

    /// 1 where a value is at least 0, and 0 elsewhere.
    fn non_negative(self) -> Result<Self, Self::Error>;

    /// To an integer type. The result is only ever read.
    fn into_codes(self, dtype: QuantDType) -> Result<Self, Self::Error>;
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

pub enum Operand<T> {
    Scalar(f64),
    /// Of the input's rank, to broadcast over all axes but one.
    PerChannel(T),
}

struct Quantizer<T> {
    is_binary: bool,
    codes: CodeRange,
    step: Operand<T>,
    /// None where it is always 0.
    zero_point: Option<Operand<T>>,
    ending: Ending<T>,
}

enum Ending<T> {
    Store(QuantDType),
    Dequantize { scale: Operand<T> },
}

/// Observes the input, and sets the stored bytes to those of the result with its parameters.
///
/// `tensor` makes one of the library's tensors from values and a shape.
pub fn operation<T: QuantOps>(
    task: &Task,
    config: &QuantConfig,
    loaded: &mut Loaded,
    tensor: impl Fn(Values, &[usize]) -> Result<T, T::Error>,
) -> Result<Operation<T>, T::Error> {
    let (shape, compute, codes) = (&task.case.output_shape, task.contender.compute, config.codes());
    let groups = Groups::new(config, shape);
    let exact = Parameters::observe(config, &groups, &input_values(&task.case, task.seed));
    let held: Vec<_> = exact.iter().map(|parameters| parameters.held_in(compute)).collect();
    loaded.notes.extend(limited_scale_note(&exact, compute));

    let operand = |field: fn(&Parameters) -> f64| {
        let Some(axis) = config.channel_axis() else { return Ok(Operand::Scalar(field(&held[0]))) };
        let mut along_axis = vec![1; shape.len()];
        along_axis[axis] = shape[axis];
        let values = groups.of_channels().map(|group| field(&held[group])).collect();
        tensor(Values::F64(values), &along_axis)?.cast(compute).map(Operand::PerChannel)
    };
    let zero_point = if config.scheme.is_affine() {
        Some(operand(|group| group.zero_point)?)
    } else {
        Some(held[0].zero_point).filter(|&shared| shared != 0.0).map(Operand::Scalar)
    };
    let (ending, element_bytes) = if config.enable_fake_quant {
        loaded.notes.push("fake quantization ends in floats, so it saves no bytes".into());
        (Ending::Dequantize { scale: operand(|group| group.scale)? }, task.contender.dtype.bytes())
    } else {
        let narrow = T::NARROW_TYPES.iter().copied().find(|dtype| dtype.range().holds(codes));
        let holder = narrow.unwrap_or(QuantDType::I32);
        loaded.notes.extend(loose_fit_note(config, holder));
        (Ending::Store(holder), holder.bytes())
    };
    let parameters = groups.count() as u64 * if config.scheme.is_affine() { 2 } else { 1 };
    loaded.stored_bytes =
        task.case.output_len() as u64 * element_bytes as u64 + parameters * compute.bytes() as u64;

    let (is_binary, step) = (config.scheme == QuantScheme::Binary, operand(|group| group.step)?);
    let quantizer = Quantizer { is_binary, codes, step, zero_point, ending };
    Ok(Box::new(move |inputs| quantizer.call(inputs.get(0)?)))
}

impl<T: QuantOps> Quantizer<T> {
    fn call(&self, x: T) -> Result<T, T::Error> {
        let codes = if self.is_binary {
            let doubled = x.non_negative()?.apply(Operator::Multiply, &Operand::Scalar(2.0))?;
            doubled.apply(Operator::Subtract, &Operand::Scalar(1.0))?
        } else {
            let steps = x.apply(Operator::Divide, &self.step)?.nearest()?;
            self.shift(steps, Operator::Add)?.between(self.codes.min as f64, self.codes.max as f64)?
        };
        match &self.ending {
            Ending::Store(dtype) => codes.into_codes(*dtype),
            Ending::Dequantize { scale } => {
                self.shift(codes, Operator::Subtract)?.apply(Operator::Multiply, scale)
            }
        }
    }

    fn shift(&self, x: T, operator: Operator) -> Result<T, T::Error> {
        match &self.zero_point {
            Some(zero_point) => x.apply(operator, zero_point),
            None => Ok(x),
        }
    }
}

fn limited_scale_note(exact: &[Parameters], compute: DType) -> Option<String> {
    let (least, most) = scale_limits(compute);
    let beyond = exact.iter().find(|group| !(least..=most).contains(&group.scale))?;
    let (wanted, held) = (beyond.scale, beyond.held_in(compute).scale);
    Some(format!("a scale of {wanted:.2e} is beyond {compute}, so {held:.2e} is used"))
}

fn loose_fit_note(config: &QuantConfig, holder: QuantDType) -> Option<String> {
    let steps = if config.scheme == QuantScheme::Binary { 1 } else { config.codes().steps() };
    let (needed, held) = (steps.ilog2() as usize + 1, 8 * holder.bytes());
    (needed < held).then(|| {
        format!(
            "each {needed}-bit code takes {held} bits: {holder} is the engine's narrowest type that holds it"
        )
    })
}
