//! Each operation by its definition: every element of the output, with that element's tolerance.

mod attention;
mod conv;
mod matmul;
mod pointwise;
mod product;
mod reduce;
mod rows;
mod weight_loss;

use tensormark_suite::{Case, DType, Op, WeightFormat};

use crate::operand::Operand;
use crate::tolerance::{Expected, Precision};

/// Takes an element's row-major position, and what it should be.
pub(super) type Emit<'a> = &'a mut dyn FnMut(usize, Expected);

/// How a contender computes, which decides its tolerances.
#[derive(Clone, Copy)]
pub(super) struct Arithmetic {
    precision: Precision,
    weights: Option<WeightFormat>,
    /// No tolerance will be read, so a formula may skip the work for it.
    values_only: bool,
}

impl Arithmetic {
    pub fn of(compute: DType, weights: Option<WeightFormat>) -> Self {
        Self { precision: Precision::of(compute), weights, values_only: false }
    }

    pub fn values_only() -> Self {
        Self { values_only: true, ..Self::of(DType::F64, None) }
    }
}

/// Emits each element of the output once, in any order.
pub(super) fn evaluate(case: &Case, inputs: &[Operand], arithmetic: Arithmetic, emit: Emit) {
    let (x, shape, precision) = (&inputs[0], &case.output_shape[..], arithmetic.precision);
    match case.op {
        Op::Conv1d(_)
        | Op::Conv2d(_)
        | Op::Conv3d(_)
        | Op::ConvTranspose1d(_)
        | Op::ConvTranspose2d(_)
        | Op::ConvTranspose3d(_) => {
            conv::conv(&case.op.conv_geometry().expect("a convolution"), inputs, shape, arithmetic, emit);
        }
        Op::Matmul | Op::Linear => matmul::matmul(inputs, shape, arithmetic, emit),
        Op::MaxPool2d(options) => each_element(shape, reduce::max_pool(x, options, precision), emit),
        Op::AvgPool2d(options) => each_element(shape, reduce::avg_pool(x, options, precision), emit),
        Op::Sum { axis } => each_element(shape, reduce::sum(x, axis, precision), emit),
        Op::Mean { axis } => each_element(shape, reduce::mean(x, axis, precision), emit),
        Op::Softmax { axis } => each_row(shape, axis, rows::softmax(x, axis, precision), emit),
        Op::LayerNorm { eps } => {
            each_row(shape, shape.len() - 1, rows::norm(inputs, eps, true, precision), emit)
        }
        Op::RmsNorm { eps } => {
            each_row(shape, shape.len() - 1, rows::norm(inputs, eps, false, precision), emit)
        }
        Op::Attention { causal, .. } => {
            each_row(shape, 3, attention::attention(inputs, causal, arithmetic), emit)
        }
        Op::Add | Op::Mul | Op::Relu | Op::Gelu | Op::Silu | Op::Cast { .. } => {
            each_element(shape, pointwise::pointwise(&case.op, inputs, precision), emit);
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

/// Gives the element at an index.
trait ElementFormula: Fn(&[usize]) -> Expected {}
impl<F: Fn(&[usize]) -> Expected> ElementFormula for F {}

/// Gives, in order, the elements of the row that begins at an index.
type RowFormula<'a> = Box<dyn FnMut(&[usize], &mut dyn FnMut(Expected)) + 'a>;

fn each_element(shape: &[usize], formula: impl ElementFormula, emit: Emit) {
    for_each_index(shape, |position, index| emit(position, formula(index)));
}

fn each_row(shape: &[usize], axis: usize, mut formula: RowFormula, emit: Emit) {
    let mut rows = shape.to_vec();
    let (len, stride) = (std::mem::replace(&mut rows[axis], 1), shape[axis + 1..].iter().product::<usize>());
    for_each_index(&rows, |row, index| {
        let mut position = row / stride * stride * len + row % stride;
        formula(index, &mut |expected| {
            emit(position, expected);
            position += stride;
        });
    });
}

/// Visits each row-major position, with its index.
fn for_each_index(shape: &[usize], mut visit: impl FnMut(usize, &[usize])) {
    /// A browser optimizes a function only between calls, so no call may run for long.
    #[inline(never)]
    fn stretch(run: &mut impl FnMut(usize), positions: std::ops::Range<usize>) {
        positions.for_each(run);
    }
    const STRETCH: usize = 1024;

    let (mut index, count) = (vec![0; shape.len()], shape.iter().product::<usize>());
    let mut step = |position| {
        visit(position, &index);
        for (at, &size) in index.iter_mut().zip(shape).rev() {
            *at += 1;
            if *at < size {
                break;
            }
            *at = 0;
        }
    };
    (0..count).step_by(STRETCH).for_each(|start| stretch(&mut step, start..count.min(start + STRETCH)));
}

/// The index of a row-major position.
pub(super) fn unravel(mut position: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = shape.to_vec();
    for at in index.iter_mut().rev() {
        (*at, position) = (position % *at, position / *at);
    }
    index
}
