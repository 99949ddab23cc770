//! Each operation's output shape and work, or why its inputs do not fit.
//!
//! Engines do not check all of this: some underflow, and some return numbers for nonsense.

use crate::dims::fitting_shape;
use crate::problem::require;
use crate::{ConvGeometry, Op, PoolOptions, Problem, shape_label};

pub(super) struct Outcome {
    pub shape: Vec<usize>,
    /// A multiply-add is 2.
    pub flops: u64,
}

/// Sizes are at most 2^29 and options at most 2^20, so sums of their products fit.
type Shape = Vec<u64>;

pub(super) fn apply(op: &Op, inputs: &[Vec<usize>]) -> Result<Outcome, Problem> {
    let widen = |shape: &Vec<usize>| shape.iter().map(|&size| size as u64).collect();
    let inputs: Vec<Shape> = inputs.iter().map(widen).collect();
    let x = &inputs[0];
    let pointwise = |flops_each: u64| (x.clone(), product(x) * flops_each);
    let (shape, flops) = match op {
        Op::Matmul => matmul(x, &inputs[1])?,
        Op::Linear => linear(&inputs)?,
        Op::Conv1d(options) => conv(&options.geometry(), &inputs)?,
        Op::Conv2d(options) => conv(&options.geometry(), &inputs)?,
        Op::Conv3d(options) => conv(&options.geometry(), &inputs)?,
        Op::ConvTranspose1d(options) => conv(&options.geometry(), &inputs)?,
        Op::ConvTranspose2d(options) => conv(&options.geometry(), &inputs)?,
        Op::ConvTranspose3d(options) => conv(&options.geometry(), &inputs)?,
        Op::MaxPool2d(options) | Op::AvgPool2d(options) => pool(options, x)?,
        Op::Sum { axis } | Op::Mean { axis } => ([&x[..*axis], &x[axis + 1..]].concat(), product(x)),
        Op::LayerNorm { .. } => rows_fit(&inputs).map(|()| pointwise(7))?,
        Op::RmsNorm { .. } => rows_fit(&inputs).map(|()| pointwise(4))?,
        Op::Add | Op::Mul => {
            let shape = broadcast(x, &inputs[1], "shapes")?;
            (shape.clone(), product(&shape))
        }
        Op::Softmax { .. } | Op::Gelu => pointwise(5),
        Op::Silu => pointwise(4),
        Op::Relu | Op::Cast { .. } => pointwise(1),
        Op::Attention { .. } => attention(&inputs)?,
        Op::Quantize(config) => {
            config.fits_rank(x.len()).map_err(|problem| problem.within("config"))?;
            pointwise(4)
        }
    };
    let shape = fitting_shape(&shape).map_err(|why| Problem::new("inputs", format!("the output: {why}")))?;
    Ok(Outcome { shape, flops })
}

/// Saturates; a shape that large is refused before its work is used.
fn product(factors: &[u64]) -> u64 {
    factors.iter().fold(1, |product, &factor| product.saturating_mul(factor))
}

fn require_rank(position: usize, shape: &[u64], rank: usize, axes: &str) -> Result<(), Problem> {
    let (field, given) = (format!("inputs[{position}]"), shape_label(shape));
    require!(shape.len() == rank, field, "expected {rank} axes, as [{axes}], but got {given}");
    Ok(())
}

fn broadcast(a: &[u64], b: &[u64], what: &str) -> Result<Shape, Problem> {
    let size = |shape: &[u64], back: usize| shape.len().checked_sub(back).map_or(1, |axis| shape[axis]);
    let combine = |back| {
        let (left, right) = (size(a, back), size(b, back));
        let fits = left == right || left == 1 || right == 1;
        require!(fits, "inputs[1]", "{what} {} and {} do not broadcast", shape_label(a), shape_label(b));
        Ok(left.max(right))
    };
    (1..=a.len().max(b.len())).rev().map(combine).collect()
}

fn matmul(a: &[u64], b: &[u64]) -> Result<(Shape, u64), Problem> {
    let too_flat = |field| Problem::new(field, "a matmul input needs at least 2 axes");
    let (a_batch, &[m, k]) = a.split_last_chunk().ok_or_else(|| too_flat("inputs[0]"))?;
    let (b_batch, &[rows, n]) = b.split_last_chunk().ok_or_else(|| too_flat("inputs[1]"))?;
    require!(k == rows, "inputs[1]", "the inner sizes differ: a has {k} columns but b has {rows} rows");
    let shape = [broadcast(a_batch, b_batch, "batch axes")?, vec![m, n]].concat();
    let flops = product(&[2, k, product(&shape)]);
    Ok((shape, flops))
}

fn linear(inputs: &[Shape]) -> Result<(Shape, u64), Problem> {
    let (x, weight) = (&inputs[0], &inputs[1]);
    require!(x.len() >= 2, "inputs[0]", "x needs at least 2 axes; write one row as [1, {}]", x[0]);
    require_rank(1, weight, 2, "out, in")?;
    let (rows, given, made, taken) = (&x[..x.len() - 1], x[x.len() - 1], weight[0], weight[1]);
    require!(
        taken == given,
        "inputs[1]",
        "the weight, as [out, in], takes {taken} features but x has {given}"
    );
    let bias_fits = inputs.get(2).is_none_or(|bias| bias[..] == [made]);
    require!(bias_fits, "inputs[2]", "the bias must have shape [{made}], one per output feature");
    Ok(([rows, &[made]].concat(), product(&[2, product(rows), made, taken])))
}

fn conv(geometry: &ConvGeometry, inputs: &[Shape]) -> Result<(Shape, u64), Problem> {
    let (x, weight) = (&inputs[0], &inputs[1]);
    let (rank, groups) = (geometry.axes.len() + 2, geometry.groups as u64);
    let weight_axes = match geometry.transposed {
        true => "in channels, out channels / groups, kernel...",
        false => "out channels, in channels / groups, kernel...",
    };
    require_rank(0, x, rank, "batch, channels, size...")?;
    require_rank(1, weight, rank, weight_axes)?;
    let channels = x[1];
    let (taken, made) = match geometry.transposed {
        true => (weight[0], weight[1] * groups),
        false => (weight[1] * groups, weight[0]),
    };
    for (side, count) in [("input", channels), ("output", made)] {
        require!(count % groups == 0, "groups", "{count} {side} channels do not divide by {groups} groups");
    }
    require!(
        taken == channels,
        "inputs[1]",
        "the weight, as [{weight_axes}], takes {taken} input channels but x has {channels}"
    );
    if let Some(bias) = inputs.get(2) {
        require!(
            bias[..] == [made],
            "inputs[2]",
            "the bias must have shape [{made}], one per output channel"
        );
    }

    let mut shape = vec![x[0], made];
    for (index, axis) in geometry.axes.iter().enumerate() {
        let (size, stride) = (x[index + 2], axis.stride as u64);
        let extent = axis.dilation as u64 * (weight[index + 2] - 1) + 1;
        let padding = (axis.padding.0 + axis.padding.1) as u64;
        if geometry.transposed {
            let fits = axis.output_padding < axis.stride.max(axis.dilation);
            require!(fits, "output_padding", "output_padding must be smaller than stride or dilation");
            let full = (size - 1) * stride + extent + axis.output_padding as u64;
            require!(padding < full, "padding", "padding removes all {full} outputs of spatial axis {index}");
            shape.push(full - padding);
        } else {
            shape.push(windows("inputs[1]", index, size + padding, extent, stride)?);
        }
    }
    let positions = if geometry.transposed { &x[2..] } else { &shape[2..] };
    let flops = product(&[2, x[0], product(positions), product(weight)]);
    Ok((shape, flops))
}

fn windows(field: &str, axis: usize, padded: u64, extent: u64, stride: u64) -> Result<u64, Problem> {
    require!(
        extent <= padded,
        field,
        "the kernel is larger than the padded input: it spans {extent} on spatial axis {axis}, \
         where the input has {padded}"
    );
    Ok((padded - extent) / stride + 1)
}

fn pool(options: &PoolOptions, x: &[u64]) -> Result<(Shape, u64), Problem> {
    require_rank(0, x, 4, "batch, channels, height, width")?;
    let mut shape = x[..2].to_vec();
    for axis in 0..2 {
        let [kernel, stride, padding] =
            [options.kernel, options.stride, options.padding].map(|option| option[axis] as u64);
        require!(
            2 * padding <= kernel,
            "padding",
            "padding {padding} is more than half the kernel, {kernel}"
        );
        shape.push(windows("kernel", axis, x[axis + 2] + 2 * padding, kernel, stride)?);
    }
    let flops = product(&[product(&shape), options.kernel[0] as u64, options.kernel[1] as u64]);
    Ok((shape, flops))
}

fn rows_fit(inputs: &[Shape]) -> Result<(), Problem> {
    let row = &inputs[0][inputs[0].len() - 1..];
    for (position, shape) in inputs.iter().enumerate().skip(1) {
        require!(shape == row, format!("inputs[{position}]"), "expected shape {row:?}, the last axis of x");
    }
    Ok(())
}

fn attention(inputs: &[Shape]) -> Result<(Shape, u64), Problem> {
    for (position, shape) in inputs.iter().enumerate() {
        require_rank(position, shape, 4, "batch, heads, tokens, width")?;
        let same = shape[..2] == inputs[0][..2];
        require!(same, format!("inputs[{position}]"), "batch and heads must be the same as in q");
    }
    let (q, k, v) = (&inputs[0], &inputs[1], &inputs[2]);
    require!(k[3] == q[3], "inputs[1]", "k has width {} but q has {}", k[3], q[3]);
    require!(v[2] == k[2], "inputs[2]", "v has {} tokens but k has {}", v[2], k[2]);
    Ok((vec![q[0], q[1], q[2], v[3]], product(&[2, q[0], q[1], q[2], k[2], q[3] + v[3]])))
}
