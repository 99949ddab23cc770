//! The error that a quantized weight format explains.
//!
//! It follows from the format's bits and blocks alone, not from any engine's quantizer.

use super::product::Sums;
use crate::operand::Operand;
use crate::tolerance::{Precision, Sum, Terms};
use tensormark_suite::{DType, WeightFormat};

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
    /// The largest magnitude of all the weights, for a format with one scale.
    peak: Option<f64>,
    random_weights: bool,
    random_signs: bool,
}

impl WeightLoss {
    pub fn new(format: WeightFormat, weights: &Operand, a_terms: Terms, b_terms: Terms) -> Self {
        let peak = || {
            let lanes = (0..weights.shape()[0]).map(|row| weights.lane(weights.place(&[row, 0]), 1));
            lanes.flat_map(|lane| lane.values()).fold(0.0, larger_magnitude)
        };
        Self {
            format,
            peak: format.block().is_none().then(peak),
            random_weights: b_terms.random_signs,
            random_signs: a_terms.times(b_terms).random_signs,
        }
    }

    /// Adds what each product of these activations and weights can lose: its standard deviation
    /// where signs are random, and otherwise the most. Each line begins a block of the format.
    pub fn add(&self, losses: &mut Sums, activations: &[f64], weights: &[f64], depth: usize) {
        let spread = if self.random_weights { RANDOM_VARIANCE } else { PATTERN_VARIANCE }.sqrt();
        let weight_losses = self.map_with_steps(weights, depth, self.format.bits(), |weight, step| {
            // burn's formats have a code for zero, so a small weight loses exactly itself.
            let vanishes = !self.format.is_ggml() && weight.abs() < step / 2.0 && step.is_finite();
            match self.random_signs {
                true if vanishes => weight,
                true => step * spread,
                false => step,
            }
        });
        losses.add(activations, &weight_losses, depth);
        if self.format.is_ggml() {
            let spread = if self.random_signs { PATTERN_VARIANCE.sqrt() } else { 1.0 };
            let steps = self.map_with_steps(activations, depth, ACTIVATION_BITS, |_, step| step * spread);
            losses.add(&steps, weights, depth);
        }
    }

    /// Infinite if a block holds a value that has no code.
    pub fn tolerance(&self, losses: Sum) -> f64 {
        match losses.magnitude.is_finite() {
            false => f64::INFINITY,
            true if self.random_signs => DEVIATIONS * losses.squares.sqrt(),
            true => losses.magnitude,
        }
    }

    /// Maps each value, with the distance between the codes of its block.
    fn map_with_steps(
        &self,
        lines: &[f64],
        depth: usize,
        bits: u32,
        map: impl Fn(f64, f64) -> f64,
    ) -> Vec<f64> {
        let mut mapped = Vec::with_capacity(lines.len());
        for block in lines.chunks(depth).flat_map(|line| line.chunks(self.format.block().unwrap_or(depth))) {
            let peak = self.peak.unwrap_or_else(|| block.iter().copied().fold(0.0, larger_magnitude));
            let step = step(self.format, bits, peak);
            mapped.extend(block.iter().map(|&value| map(value, step)));
        }
        mapped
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
