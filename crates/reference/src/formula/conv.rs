//! Convolutions of any rank, in both directions.

use tensormark_suite::{ConvAxis, ConvGeometry};

use super::Formula;
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision, Sum};

/// One kernel position: how far into the weight it is stored, and how far into x unless it
/// falls outside.
#[derive(Clone, Copy)]
struct Tap {
    weight: usize,
    x: Option<usize>,
}

pub(super) fn conv(geometry: ConvGeometry, inputs: &[Operand], precision: Precision) -> Formula<'_> {
    let (x, weight, bias) = (&inputs[0], &inputs[1], inputs.get(2));
    let ConvGeometry { axes, groups, transposed } = geometry;
    let summed_axis = if transposed { 0 } else { 1 };
    let taken = x.shape()[1] / groups;
    let made = if transposed { weight.shape()[1] } else { weight.shape()[0] / groups };
    let spatial = 2..x.shape().len();
    let mut terms = x.terms(1..spatial.end).times(weight.terms(spatial.chain([summed_axis])));
    terms.grain = bias.map_or(terms.grain, |bias| terms.grain.min(bias.terms([]).grain));
    let weight_strides = &weight.layout.strides;
    let padding_can_be_nan = !transposed && weight.has_non_finite();
    let (mut taps, mut outer_taps) = (Vec::new(), Vec::new());

    Box::new(move |index, emit| {
        let (channel, group) = (index[1], index[1] / made);
        let weight_start = match transposed {
            true => group * taken * weight_strides[0] + channel % made * weight_strides[1],
            false => channel * weight_strides[0],
        };
        let x_start = x.layout.offset + index[0] * x.layout.strides[0] + group * taken * x.layout.strides[1];
        taps.clear();
        taps.push(Tap { weight: weight.layout.offset + weight_start, x: Some(x_start) });
        for (axis, options) in (2..).zip(&axes) {
            std::mem::swap(&mut taps, &mut outer_taps);
            taps.clear();
            for offset in 0..weight.shape()[axis] {
                let source = source(options, transposed, index[axis], offset);
                let source = source.filter(|&at| at < x.shape()[axis] as u64).map(|at| at as usize);
                if source.is_some() || padding_can_be_nan {
                    taps.extend(outer_taps.iter().map(|tap| Tap {
                        weight: tap.weight + offset * weight_strides[axis],
                        x: tap.x.zip(source).map(|(start, at)| start + at * x.layout.strides[axis]),
                    }));
                }
            }
        }

        let (mut sum, mut may_be_nan) = (Sum::default(), false);
        for tap in &taps {
            let weights = weight.lane(tap.weight, summed_axis).part(0, taken);
            match tap.x {
                Some(start) => weights.add_products(x.lane(start, 1), &mut sum),
                // Kernels either multiply by the padding or skip it.
                None => may_be_nan |= !weights.values().all(f64::is_finite),
            }
        }
        if let Some(bias) = bias {
            sum.add(bias.at(&[channel]));
        }
        emit(Expected { may_be_nan, ..sum.expected(terms, precision) });
    })
}

/// The input position that kernel position `offset` brings to output position `at`, along one axis.
fn source(axis: &ConvAxis, transposed: bool, at: usize, offset: usize) -> Option<u64> {
    let (stride, padding) = (axis.stride as u64, axis.padding.0 as u64);
    let reach = offset as u64 * axis.dilation as u64;
    if transposed {
        let spread = (at as u64 + padding).checked_sub(reach)?;
        spread.is_multiple_of(stride).then_some(spread / stride)
    } else {
        (at as u64 * stride + reach).checked_sub(padding)
    }
}
