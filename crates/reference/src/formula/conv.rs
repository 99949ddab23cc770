//! Convolutions of any rank, in both directions.
//!
//! The output is cut into regions whose positions all meet the same part of the kernel. Each region
//! is then a plain product, with no term for the padding or for the gaps of a transposed stride.

use std::ops::Range;

use tensormark_suite::{ConvAxis, ConvGeometry, Layout};

use super::product::{Block, Factor, Sums, Walk};
use super::{Arithmetic, Emit, for_each_index};
use crate::operand::Operand;
use crate::tolerance::Expected;

pub(super) fn conv(
    geometry: &ConvGeometry,
    inputs: &[Operand],
    shape: &[usize],
    arithmetic: Arithmetic,
    emit: Emit,
) {
    let (x, weight, bias) = (&inputs[0], &inputs[1], inputs.get(2));
    let ConvGeometry { ref axes, groups, transposed } = *geometry;
    let (taken, made) = (x.shape()[1] / groups, shape[1] / groups);
    let (summed_axis, made_axis) = if transposed { (0, 1) } else { (1, 0) };
    let spatial = 2..shape.len();
    let mut terms = x.terms(1..spatial.end).times(weight.terms(spatial.clone().chain([summed_axis])));
    terms.grain = bias.map_or(terms.grain, |bias| terms.grain.min(bias.terms([]).grain));

    let (x_strides, weight_strides) = (&x.layout.strides, &weight.layout.strides);
    let output_strides = Layout::contiguous(shape).strides;
    let channels = Walk(vec![(made, weight_strides[made_axis])]);
    let group_stride = weight_strides[0] * if transposed { taken } else { made };
    let padding_can_be_nan = !transposed && weight.has_non_finite();
    let whole_kernel =
        Walk((1..spatial.end).map(|axis| (weight.shape()[axis], weight_strides[axis])).collect());
    let stretches = spatial.zip(axes).map(|(axis, options)| {
        stretches(options, transposed, x.shape()[axis], weight.shape()[axis], shape[axis])
    });
    let stretches: Vec<_> = stretches.collect();

    for_each_index(&stretches.iter().map(Vec::len).collect::<Vec<_>>(), |_, choice| {
        let (mut x_start, mut weight_start, mut output_start) = (x.layout.offset, weight.layout.offset, 0);
        let [mut x_lines, mut outputs, mut x_depth, mut weight_depth] = [
            (shape[0], x_strides[0]),
            (shape[0], output_strides[0]),
            (taken, x_strides[1]),
            (taken, weight_strides[summed_axis]),
        ]
        .map(|outermost| Walk(vec![outermost]));
        for (axis, (stretches, &chosen)) in (2..).zip(stretches.iter().zip(choice)) {
            let Stretch { positions, taps, output, source, tap, source_per_tap } = stretches[chosen];
            x_start += source.first * x_strides[axis];
            weight_start += tap.first * weight_strides[axis];
            output_start += output.first * output_strides[axis];
            x_lines.0.push((positions, source.step.wrapping_mul(x_strides[axis])));
            outputs.0.push((positions, output.step.wrapping_mul(output_strides[axis])));
            x_depth.0.push((taps, source_per_tap.wrapping_mul(x_strides[axis])));
            weight_depth.0.push((taps, tap.step.wrapping_mul(weight_strides[axis])));
        }

        for group in 0..groups {
            let (weight_shift, x_shift) = (group * group_stride, group * taken * x_strides[1]);
            let left = Factor {
                operand: weight,
                start: weight_start + weight_shift,
                lines: &channels,
                depth: &weight_depth,
            };
            let right = Factor { operand: x, start: x_start + x_shift, lines: &x_lines, depth: &x_depth };
            let whole = Factor { start: weight.layout.offset + weight_shift, depth: &whole_kernel, ..left };
            for block in Block::all(left, right) {
                let mut sums = Sums::new(&block, arithmetic.values_only);
                block.for_each_stretch(left, right, |rows, columns, depth| sums.add(rows, columns, depth));
                let places = outputs.offsets(block.columns);
                for (i, row) in block.rows.enumerate() {
                    let channel = group * made + row;
                    let bias = bias.map(|bias| bias.at(&[channel]));
                    // Kernels either multiply by the padding or skip it.
                    let may_be_nan = padding_can_be_nan && non_finite(whole, row) > non_finite(left, row);
                    for (j, place) in places.iter().enumerate() {
                        let mut sum = sums.get(i, j);
                        bias.into_iter().for_each(|bias| sum.add(bias));
                        let expected = Expected { may_be_nan, ..sum.expected(terms, arithmetic.precision) };
                        emit(output_start + channel * output_strides[1] + place, expected);
                    }
                }
            }
        }
    });
}

/// How many values of one line are NaN or infinite.
fn non_finite(factor: Factor, line: usize) -> usize {
    let mut values = Vec::new();
    factor.read(line..line + 1, 0..factor.depth.len(), &mut values);
    values.iter().filter(|value| !value.is_finite()).count()
}

/// Output positions along one axis that meet the same kernel positions, or taps.
#[derive(Clone, Copy)]
struct Stretch {
    positions: usize,
    taps: usize,
    output: Steps,
    /// The input position under each output position's first tap.
    source: Steps,
    tap: Steps,
    source_per_tap: usize,
}

/// A step that goes backwards wraps around.
#[derive(Clone, Copy)]
struct Steps {
    first: usize,
    step: usize,
}

/// Every output position along one axis is in exactly one of these.
fn stretches(axis: &ConvAxis, transposed: bool, input: usize, kernel: usize, output: usize) -> Vec<Stretch> {
    let [stride, dilation, padding, input, kernel, output] =
        [axis.stride, axis.dilation, axis.padding.0, input, kernel, output].map(|number| number as i64);
    // A transposed stride deals the taps out to the output positions in turn.
    let (phases, source_step) = if transposed { (stride, 1) } else { (1, stride) };
    let period = (1..=phases).find(|taps| taps * dilation % phases == 0).unwrap_or(phases);
    let (tap_step, source_per_tap) = (if transposed { -period } else { 1 }, period * dilation / phases);
    let mut last_taps = vec![None; phases as usize];
    for tap in (kernel - period).max(0)..kernel {
        last_taps[(tap * dilation - padding).rem_euclid(phases) as usize] = Some(tap);
    }

    let mut stretches: Vec<Stretch> = Vec::new();
    for (phase, last_tap) in (0..output).zip(last_taps) {
        // Taps are taken in the order in which their sources rise.
        let (first_tap, taps, first_source) = match last_tap {
            _ if !transposed => (0, kernel, -padding),
            Some(tap) => (tap, tap / period + 1, (phase + padding - tap * dilation) / stride),
            None => (0, 0, 0),
        };
        let mut current: Option<Range<i64>> = None;
        for (at, position) in (0..).zip((phase..output).step_by(phases as usize)) {
            let source = first_source + at * source_step;
            let first_at =
                |edge: i64| (edge - source + source_per_tap - 1).div_euclid(source_per_tap).clamp(0, taps);
            let inside = Some(first_at(0)..first_at(input)).filter(|taps| !taps.is_empty()).unwrap_or(0..0);
            match stretches.last_mut() {
                Some(stretch) if current.as_ref() == Some(&inside) => stretch.positions += 1,
                _ => {
                    let steps = |first: i64, step: i64| Steps { first: first as usize, step: step as usize };
                    let source = if inside.is_empty() { 0 } else { source + inside.start * source_per_tap };
                    stretches.push(Stretch {
                        positions: 1,
                        taps: (inside.end - inside.start) as usize,
                        output: steps(position, phases),
                        source: steps(source, source_step),
                        tap: steps(first_tap + inside.start * tap_step, tap_step),
                        source_per_tap: source_per_tap as usize,
                    });
                    current = Some(inside);
                }
            }
        }
    }
    stretches
}
