//! Each operation by its definition, one output element at a time, with that element's tolerance.

mod attention;
mod conv;
mod matmul;
mod pointwise;
mod reduce;
mod rows;
mod weight_loss;

use tensormark_suite::{Case, Op, WeightFormat};

use crate::operand::Operand;
use crate::tolerance::{Expected, Precision};

/// Gives the piece of the output that begins at an index: see [`Pieces`].
pub(super) type Formula<'a> = Box<dyn FnMut(&[usize], Emit) + 'a>;
pub(super) type Emit<'a> = &'a mut dyn FnMut(Expected);

pub(super) fn formula<'a>(
    case: &'a Case,
    inputs: &'a [Operand],
    precision: Precision,
    weights: Option<WeightFormat>,
) -> Formula<'a> {
    let x = &inputs[0];
    match case.op {
        Op::Conv1d(_)
        | Op::Conv2d(_)
        | Op::Conv3d(_)
        | Op::ConvTranspose1d(_)
        | Op::ConvTranspose2d(_)
        | Op::ConvTranspose3d(_) => {
            conv::conv(case.op.conv_geometry().expect("a convolution"), inputs, precision)
        }
        Op::Matmul | Op::Linear => matmul::matmul(x, &inputs[1], inputs.get(2), precision, weights),
        Op::MaxPool2d(options) => reduce::max_pool(x, options, precision),
        Op::AvgPool2d(options) => reduce::avg_pool(x, options, precision),
        Op::Sum { axis } => reduce::sum(x, axis, precision),
        Op::Mean { axis } => reduce::mean(x, axis, precision),
        Op::Softmax { axis } => rows::softmax(x, axis, precision),
        Op::LayerNorm { eps } => rows::norm(inputs, eps, true, precision),
        Op::RmsNorm { eps } => rows::norm(inputs, eps, false, precision),
        Op::Attention { causal, .. } => attention::attention(inputs, causal, precision),
        Op::Add | Op::Mul | Op::Relu | Op::Gelu | Op::Silu | Op::Cast { .. } => {
            pointwise::pointwise(&case.op, inputs, precision)
        }
        Op::Quantize(_) => unreachable!("it has a check of its own"),
    }
}

/// How many outputs have rounding errors that owe nothing to each other. 0 where that is not known.
pub(super) fn independent_errors(case: &Case, inputs: &[Operand], weights: Option<WeightFormat>) -> usize {
    let sums = matches!(case.op, Op::Matmul | Op::Linear | Op::Sum { .. } | Op::Mean { .. })
        || case.op.conv_geometry().is_some();
    match weights {
        _ if !sums || !inputs.iter().take(2).all(Operand::is_noise) => 0,
        Some(_) => inputs[1].shape().iter().product(),
        None => usize::MAX,
    }
}

/// The parts of an output that are computed together: whole rows where a row shares work, and
/// otherwise single elements.
pub(super) struct Pieces {
    /// The output's shape, with 1 for the axis that rows run along.
    pub shape: Vec<usize>,
    /// The elements in one piece, and how far apart they are in the output.
    pub len: usize,
    pub stride: usize,
    /// Of one piece, in the time that one term of a dot product takes.
    pub cost: u64,
}

impl Pieces {
    pub fn of(case: &Case) -> Self {
        const PER_ELEMENT: u64 = 32;
        const PER_TAP: u64 = 8;
        let mut shape = case.output_shape.clone();
        let row_axis = match case.op {
            Op::Softmax { axis } => Some(axis),
            Op::LayerNorm { .. } | Op::RmsNorm { .. } | Op::Attention { .. } => Some(shape.len() - 1),
            _ => None,
        };
        let stride = row_axis.map_or(1, |axis| shape[axis + 1..].iter().product());
        let len = row_axis.map_or(1, |axis| std::mem::replace(&mut shape[axis], 1));
        let work = case.flops / (case.output_len() / len) as u64;
        let terms = match case.op.conv_geometry() {
            Some(_) => work / 2 + PER_TAP * case.inputs[1].shape()[2..].iter().product::<usize>() as u64,
            None if matches!(case.op, Op::Matmul | Op::Linear) => work / 2,
            None => work,
        };
        Self { shape, len, stride, cost: terms + PER_ELEMENT * len as u64 }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// The row-major position of a piece's first element in the output.
    pub fn first_element(&self, piece: usize) -> usize {
        piece / self.stride * self.stride * self.len + piece % self.stride
    }

    pub fn holding(&self, element: usize) -> usize {
        element / (self.stride * self.len) * self.stride + element % self.stride
    }
}

/// Writes the index of a row-major position.
#[inline]
pub(super) fn unravel(mut position: usize, shape: &[usize], index: &mut [usize]) {
    for (at, &size) in index.iter_mut().zip(shape).rev() {
        (*at, position) = (position % size, position / size);
    }
}
