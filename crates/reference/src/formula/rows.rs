//! Operations that rescale each row by a sum over it.

use super::RowFormula;
use super::reduce::{averaged, max_or_nan};
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision, Sum};

/// Epsilons for the few steps after the sum: an exponential or a root, a division, a product.
pub(super) const STEPS: f64 = 4.0;

pub(super) fn softmax(x: &Operand, axis: usize, precision: Precision) -> RowFormula<'_> {
    Box::new(move |index, emit| {
        let row = x.lane(x.place(index), axis);
        let top = row.values().fold(f64::NEG_INFINITY, max_or_nan);
        let total: f64 = row.values().map(|value| (value - top).exp()).sum();
        let shared = precision.drift(row.len) + STEPS * precision.epsilon;
        for value in row.values() {
            let share = (value - top).exp() / total;
            // The exponential turns the rounding of its argument into a relative error.
            let own = if share > 0.0 { precision.epsilon * (top - value) } else { 0.0 };
            emit(Expected::within(share, share * (shared + own) + 2.0 * precision.underflow));
        }
    })
}

/// Layer norm if `centred`, and otherwise RMS norm.
pub(super) fn norm(inputs: &[Operand], eps: f64, centred: bool, precision: Precision) -> RowFormula<'_> {
    let x = &inputs[0];
    let axis = x.shape().len() - 1;
    let terms = averaged(x.terms([axis]));
    let [weight, bias] = [1, 2].map(|at| inputs.get(at).map(|input| input.lane(input.layout.offset, 0)));
    // Libraries take `eps` as an f32 whatever the dtype.
    let eps_error = (eps - f64::from(eps as f32)).abs();
    Box::new(move |index, emit| {
        let row = x.lane(x.place(index), axis);
        let count = row.len as f64;
        let mean = match centred {
            true => row.values().collect::<Sum>().expected(terms, precision).divided_by(count),
            false => Expected::default(),
        };
        let squares: f64 = row.values().map(|value| (value - mean.value).powi(2)).sum();
        let variance = squares / count + eps;
        let deviation = variance.sqrt();

        let mean_error = if centred { mean.tolerance + precision.underflow } else { 0.0 };
        let variance_error = mean_error * mean_error + 2.0 * precision.underflow + eps_error;
        let drift = precision.drift(row.len);
        // Taking the variance as E[x²] − E[x]² is common, and fair until it costs half the digits.
        let cancellation = (drift * mean.value * mean.value / variance).min(precision.epsilon.sqrt());
        let relative = (drift + variance_error / variance) / 2.0 + cancellation + STEPS * precision.epsilon;
        let may_divide_by_zero = precision.dtype.round(eps) == 0.0 && variance <= variance_error;
        // A normalized row has a size of 1.
        let loose = mean_error / deviation + relative >= 1.0;
        for (at, value) in row.values().enumerate() {
            let (weight, bias) = (weight.map_or(1.0, |w| w.get(at)), bias.map_or(0.0, |b| b.get(at)));
            let normal = (value - mean.value) / deviation;
            let value = normal * weight + bias;
            let error = mean_error / deviation + normal.abs() * relative + precision.underflow;
            emit(Expected {
                value,
                tolerance: error * weight.abs() + precision.epsilon * bias.abs(),
                peak: if squares.is_finite() || !x.has_non_finite() { squares.max(mean.peak) } else { 0.0 },
                may_be_nan: false,
                loose,
                undetermined: may_divide_by_zero || (weight.is_infinite() && normal.abs() <= error),
            });
        }
    })
}
