//! Reading whole outputs quickly: a block at a time, in loops that vectorize.

use std::ops::Range;

use half::{bf16, f16};
use tensormark_suite::DType;
use tensormark_suite::tensor::HostTensor;

const BLOCK: usize = 256;

pub(super) fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(BLOCK).map(move |start| start..range.end.min(start + BLOCK))
}

/// The values of one of [`blocks`], followed by zeros.
pub(super) fn read(tensor: &HostTensor, block: Range<usize>) -> [f64; BLOCK] {
    fn decode<const WIDTH: usize>(bytes: &[u8], value: impl Fn([u8; WIDTH]) -> f64) -> [f64; BLOCK] {
        let mut values = [0.0; BLOCK];
        values.iter_mut().zip(bytes.as_chunks().0).for_each(|(slot, bytes)| *slot = value(*bytes));
        values
    }
    let width = tensor.dtype.bytes();
    let bytes = &tensor.bytes[block.start * width..block.end * width];
    match tensor.dtype {
        DType::F64 => decode(bytes, f64::from_le_bytes),
        DType::F32 => decode(bytes, |bytes| f32::from_le_bytes(bytes).into()),
        DType::F16 => decode(bytes, |bytes| f16::from_le_bytes(bytes).to_f32().into()),
        DType::Bf16 => decode(bytes, |bytes| bf16::from_le_bytes(bytes).to_f32().into()),
    }
}

/// Keeps several running totals, which need not wait for each other.
#[inline]
pub(super) fn total(values: &[f64; BLOCK], term: impl Fn(f64) -> f64) -> f64 {
    let mut totals = [0.0; 8];
    for line in values.as_chunks::<8>().0 {
        totals = std::array::from_fn(|lane| totals[lane] + term(line[lane]));
    }
    totals.iter().sum()
}

/// Whether any value is NaN, or further from zero than `limit`.
#[inline]
pub(super) fn exceeds(values: &[f64; BLOCK], limit: f64) -> bool {
    !values.iter().fold(true, |within, value| within & (value.abs() <= limit))
}
