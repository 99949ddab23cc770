//! The kernel of a library that runs each operation as it is called, as burn and candle do.

use std::fmt::Display;
use std::hint::black_box;

use half::{bf16, f16};
use tensormark_protocol::Task;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, Op, QuantConfig};

use crate::Kernel;
use crate::bridge::PrecisionBridge;

/// A library's tensor. A clone shares its storage.
pub trait EngineTensor: Clone {
    type Error: Display;

    fn cast(self, dtype: DType) -> Result<Self, Self::Error>;

    fn into_host(self) -> Result<HostTensor, Self::Error>;
}

/// Row-major numbers, in a buffer that a library can take over without copying.
pub enum Values {
    F64(Vec<f64>),
    F32(Vec<f32>),
    F16(Vec<f16>),
    Bf16(Vec<bf16>),
}

impl Values {
    /// One input as it is stored: in the contender's dtype, and before any view.
    pub fn stored(Task { case, contender, seed }: &Task, position: usize) -> Self {
        match contender.dtype {
            DType::F64 => Self::F64(case.stored_values(*seed, position, |value| value)),
            DType::F32 => Self::F32(case.stored_values(*seed, position, |value| value as f32)),
            DType::F16 => Self::F16(case.stored_values(*seed, position, f16::from_f64)),
            DType::Bf16 => Self::Bf16(case.stored_values(*seed, position, bf16::from_f64)),
        }
    }
}

/// The positions of the case's inputs that become [`Inputs`]: all but a weight that is quantized.
pub fn float_inputs(Task { case, contender, .. }: &Task) -> impl Iterator<Item = usize> {
    let quantized = case.weights_of(contender).map(|_| 1);
    (0..case.inputs.len()).filter(move |&position| Some(position) != quantized)
}

/// The tensors that an operation reads on every call.
#[derive(Clone)]
pub struct Inputs<T> {
    tensors: Vec<T>,
    bridge: Option<PrecisionBridge>,
}

impl<T: EngineTensor> Inputs<T> {
    /// One input in the compute dtype. Each request casts anew, so ask once per call.
    pub fn get(&self, position: usize) -> Result<T, T::Error> {
        let tensor = self.tensors[position].clone();
        match self.bridge {
            Some(bridge) => bridge.into_target(tensor),
            None => Ok(tensor),
        }
    }

    pub fn optional(&self, position: usize) -> Result<Option<T>, T::Error> {
        (position < self.tensors.len()).then(|| self.get(position)).transpose()
    }
}

/// A library call whose every choice was made at load.
pub type Operation<T> = Box<dyn Fn(&Inputs<T>) -> Result<T, <T as EngineTensor>::Error>>;

pub struct EagerKernel<T: EngineTensor> {
    inputs: Inputs<T>,
    operation: Operation<T>,
    cast_back: Option<CastBack<T>>,
    kept_axis: Option<usize>,
}

struct CastBack<T> {
    bridge: PrecisionBridge,
    /// As large as the output, so that its cast can be timed without running the operation.
    stand_in: T,
}

impl<T: EngineTensor> EagerKernel<T> {
    /// `tensor` makes one of the library's tensors from values and a shape.
    pub fn new(
        Task { case, contender, .. }: &Task,
        tensors: Vec<T>,
        operation: Operation<T>,
        tensor: impl Fn(Values, &[usize]) -> Result<T, T::Error>,
    ) -> Result<Self, T::Error> {
        let bridge = PrecisionBridge::of(contender);
        let cast_back = |bridge: PrecisionBridge| {
            // Not zeros, for which a conversion may have a shortcut.
            let values = (0..case.output_len()).map(|index| (index % 255 + 1) as f32 / 255.0).collect();
            let stand_in = bridge.into_target(tensor(Values::F32(values), &[case.output_len()])?)?;
            Ok(CastBack { bridge, stand_in })
        };
        // A `cast` names the dtype of its output, and codes are integers, so both are left as they are.
        let keeps_dtype =
            matches!(case.op, Op::Cast { .. } | Op::Quantize(QuantConfig { enable_fake_quant: false, .. }));
        let cast_back = bridge.filter(|_| !keeps_dtype).map(cast_back).transpose()?;
        Ok(Self { inputs: Inputs { tensors, bridge }, operation, cast_back, kept_axis: None })
    }

    pub fn inputs_with_first(&self, first: T) -> Inputs<T> {
        let mut inputs = self.inputs.clone();
        inputs.tensors[0] = first;
        inputs
    }

    /// For a reduction that leaves its axis in place with size 1: the answer is read without it.
    pub fn keeping_axis(self, kept_axis: Option<usize>) -> Self {
        Self { kept_axis, ..self }
    }
}

impl<T: EngineTensor> Kernel for EagerKernel<T> {
    type Inputs = Inputs<T>;
    type Output = T;

    fn inputs(&self) -> &Inputs<T> {
        &self.inputs
    }

    async fn call_with(&self, inputs: &Inputs<T>) -> Result<T, String> {
        let output = (self.operation)(inputs).map_err(error_text)?;
        match &self.cast_back {
            Some(CastBack { bridge, .. }) => bridge.from_target(output).map_err(error_text),
            None => Ok(output),
        }
    }

    fn casts(&self) -> Result<(), String> {
        for position in 0..self.inputs.tensors.len() {
            black_box(self.inputs.get(position).map_err(error_text)?);
        }
        if let Some(CastBack { bridge, stand_in }) = &self.cast_back {
            black_box(bridge.from_target(stand_in.clone()).map_err(error_text)?);
        }
        Ok(())
    }

    fn without_casts(&self) -> Result<crate::PartCall<'_>, String> {
        let cast = (0..self.inputs.tensors.len()).map(|position| self.inputs.get(position));
        let inputs = Inputs { tensors: cast.collect::<Result<_, _>>().map_err(error_text)?, bridge: None };
        Ok(Box::new(move || black_box((self.operation)(black_box(&inputs))).map(drop).map_err(error_text)))
    }

    fn read(&self, output: T) -> Result<HostTensor, String> {
        let mut output = output.into_host().map_err(error_text)?;
        if let Some(axis) = self.kept_axis.filter(|&axis| output.shape.get(axis) == Some(&1)) {
            output.shape.remove(axis);
        }
        Ok(output)
    }
}

/// A library's error, in its own words.
pub fn error_text(error: impl Display) -> String {
    error.to_string()
}
