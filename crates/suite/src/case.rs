//! One operation on given inputs, validated.

use serde::{Deserialize, Serialize};

use crate::{Contender, DType, Input, Op, OpKind, WeightFormat};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub name: String,
    pub kind: OpKind,
    pub op: Op,
    pub inputs: Vec<Input>,
    pub output_shape: Vec<usize>,
    /// A multiply-add is 2.
    pub flops: u64,
    /// Uses per forward pass.
    pub count: u64,
    pub sweep: Option<SweepPoint>,
}

/// A case's place in a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    /// Shared by the points of one sweep, and by no other.
    pub series: String,
    pub variable: String,
    pub value: u64,
}

impl Case {
    pub fn output_len(&self) -> usize {
        self.output_shape.iter().product()
    }

    pub fn output_dtype(&self, stored: DType) -> DType {
        match self.op {
            Op::Cast { to } => to,
            _ => stored,
        }
    }

    /// The most that the output takes on its way to the checker. Codes may travel as f64.
    pub fn checked_bytes(&self, dtype: DType) -> u64 {
        let dtype = if self.kind == OpKind::Quantize { DType::F64 } else { self.output_dtype(dtype) };
        self.output_len() as u64 * dtype.bytes() as u64
    }

    /// The stored inputs and the output.
    pub fn bytes(&self, dtype: DType) -> u64 {
        let stored: u64 = (0..self.inputs.len())
            .map(|position| self.held_len(position).max(self.inputs[position].stored_len()) as u64)
            .sum();
        stored * dtype.bytes() as u64 + self.output_len() as u64 * self.output_dtype(dtype).bytes() as u64
    }

    /// The contender's quantized format, if it applies: to a linear, or a matmul whose second input has rank 2.
    pub fn weights_of(&self, contender: &Contender) -> Option<WeightFormat> {
        let has_weights = matches!(self.op, Op::Matmul | Op::Linear) && self.inputs[1].shape().len() == 2;
        contender.weights.filter(|_| has_weights)
    }

    /// How many elements of this input an engine holds. A linear layer keeps a dense copy of its weight.
    pub fn held_len(&self, position: usize) -> usize {
        let input = &self.inputs[position];
        if self.is_linear_weight(position) { input.shape().iter().product() } else { input.stored_len() }
    }

    /// Each engine lays this input out as its own layer does, before timing.
    pub fn is_linear_weight(&self, position: usize) -> bool {
        self.op == Op::Linear && position == 1
    }
}
