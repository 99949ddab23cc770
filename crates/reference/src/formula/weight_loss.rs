//! The error that a quantized weight format explains.
//!
//! It follows from the format's bits and blocks alone, not from any engine's quantizer.

use tensormark_suite::{DType, WeightFormat};

use crate::operand::{Lane, Operand};
use crate::tolerance::{Precision, Terms};

/// In standard deviations of the loss.
const DEVIATIONS: f64 = 7.0;
/// The variance of rounding a random value to a grid, in squared steps.
const RANDOM_VARIANCE: f64 = 1.0 / 12.0;
/// Weights that follow a pattern can all fall midway between codes.
const PATTERN_VARIANCE: f64 = 1.0 / 4.0;
/// GGML's kernels also quantize the activations, block by block.
const ACTIVATION_BITS: u32 = 8;

pub(super) struct WeightLoss {
    format: WeightFormat,
    block: usize,
    /// The distance between codes in each block, column by column.
    steps: Vec<f64>,
    random_weights: bool,
    random_signs: bool,
}

impl WeightLoss {
    pub fn new(format: WeightFormat, weights: &Operand, a_terms: Terms, b_terms: Terms) -> Self {
        let (rows, columns) = (weights.shape()[0], weights.shape()[1]);
        let block = format.block().unwrap_or(rows);
        let blocks = rows.div_ceil(block);
        let mut peaks = vec![0.0; blocks * columns];
        for row in 0..rows {
            let values = weights.lane(weights.place(&[row, 0]), 1).values();
            for (peak, value) in peaks[row / block..].iter_mut().step_by(blocks).zip(values) {
                *peak = larger_magnitude(*peak, value);
            }
        }
        if format.block().is_none() {
            let peak = peaks.iter().copied().fold(0.0, larger_magnitude);
            peaks.fill(peak);
        }
        Self {
            format,
            block,
            steps: peaks.into_iter().map(|peak| step(format, format.bits(), peak)).collect(),
            random_weights: b_terms.random_signs,
            random_signs: a_terms.times(b_terms).random_signs,
        }
    }

    /// Infinite if a block holds a value that has no code.
    pub fn tolerance(&self, row: Lane, column: Lane, column_index: usize) -> f64 {
        let blocks = column.len.div_ceil(self.block);
        let spread = if self.random_weights { RANDOM_VARIANCE } else { PATTERN_VARIANCE };
        let (mut variance, mut worst) = (0.0, 0.0);
        for (block, &weight_step) in self.steps[column_index * blocks..][..blocks].iter().enumerate() {
            let [row, column] = [row, column].map(|lane| lane.part(block * self.block, self.block));
            let activation_step = match self.format.is_ggml() {
                true => step(self.format, ACTIVATION_BITS, row.values().fold(0.0, larger_magnitude)),
                false => 0.0,
            };
            // burn's formats have a code for zero, so a small weight loses exactly itself.
            let vanishes_below = if self.format.is_ggml() { 0.0 } else { weight_step / 2.0 };
            let usual = weight_step * weight_step * spread;
            for (a, w) in row.values().zip(column.values()) {
                let weight_variance = if w.abs() < vanishes_below { w * w } else { usual };
                variance += a * a * weight_variance + (w * activation_step).powi(2) * PATTERN_VARIANCE;
                worst += a.abs() * weight_step + w.abs() * activation_step;
            }
        }
        match worst.is_finite() {
            false => f64::INFINITY,
            true if self.random_signs => DEVIATIONS * variance.sqrt(),
            true => worst,
        }
    }
}

/// Treats NaN as infinite, so that it is not lost.
#[inline]
fn larger_magnitude(peak: f64, value: f64) -> f64 {
    match value.abs() {
        magnitude if magnitude <= peak => peak,
        magnitude if magnitude.is_nan() => f64::INFINITY,
        magnitude => magnitude,
    }
}

/// Of the coarsest grid that `bits` can lay over `-peak..=peak`.
fn step(format: WeightFormat, bits: u32, peak: f64) -> f64 {
    let codes = f64::from(1 << bits);
    // GGML keeps scales in f16. In blocks of 256 they multiply a second scale of up to 7 bits.
    let scale_error = match format.block() {
        _ if !format.is_ggml() => 0.0,
        Some(256) => Precision::of(DType::F16).underflow * 64.0,
        _ => Precision::of(DType::F16).underflow,
    };
    peak / (codes / 2.0 - 1.0) + scale_error * codes
}
