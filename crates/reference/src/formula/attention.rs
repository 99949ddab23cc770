//! Scaled dot-product attention, one query at a time.

use super::Formula;
use super::reduce::{averaged, max_or_nan};
use super::rows::STEPS;
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision, Sum};

/// A key's share of the attention, and how far the rounding of its score can move that.
struct Share {
    value: f64,
    error: f64,
}

pub(super) fn attention(inputs: &[Operand], causal: bool, precision: Precision) -> Formula<'_> {
    let (q, k, v) = (&inputs[0], &inputs[1], &inputs[2]);
    let (keys, root_width) = (k.size_from_end(2), (k.size_from_end(1) as f64).sqrt());
    let (score_terms, value_terms) = (averaged(q.terms([3]).times(k.terms([3]))), averaged(v.terms([2])));
    let has_non_finite = inputs.iter().any(Operand::has_non_finite);
    Box::new(move |index, emit| {
        let (batch, head, query) = (index[0], index[1], index[2]);
        let score = |key: usize| {
            let mut sum = Sum::default();
            q.lane(q.place(index), 3).add_products(k.lane(k.place(&[batch, head, key, 0]), 3), &mut sum);
            sum.expected(score_terms, precision).divided_by(root_width)
        };
        let seen = if causal { keys.min(query + 1) } else { keys };
        let scores: Vec<_> = (0..seen).map(score).collect();
        let peak = scores.iter().map(|score| score.peak).filter(|peak| peak.is_finite()).fold(0.0, f64::max);
        let shares = softmax(&scores, precision);
        // Kernels either skip a masked key or give it a share of zero, which keeps its NaN.
        let masked_nan = has_non_finite && (seen..keys).any(|key| !score(key).value.is_finite());
        let attends_to_nothing = scores.iter().all(|score| score.value == f64::NEG_INFINITY);

        for column in 0..v.size_from_end(1) {
            let values = v.lane(v.place(&[batch, head, 0, column]), 2);
            let pairs = || shares.iter().zip(values.values());
            let mixed = pairs().map(|(share, value)| share.value * value).collect::<Sum>();
            let mixed = mixed.expected(value_terms, precision);
            let pull = |(share, value): (&Share, f64)| {
                share.error * (value - mixed.value).abs() + precision.underflow * value.abs()
            };
            let pulls: Sum = pairs().map(pull).collect();
            let moved = match value_terms.random_signs {
                true => pulls.magnitude.min(2.0 * pulls.squares.sqrt()),
                false => pulls.magnitude,
            };
            let rescaled = (precision.drift(seen) + STEPS * precision.epsilon) * mixed.value.abs();
            let may_be_nan = masked_nan || (has_non_finite && !values.values().all(f64::is_finite));
            emit(match attends_to_nothing {
                true => Expected { may_be_nan: true, ..Expected::default() },
                false => {
                    Expected { tolerance: mixed.tolerance + moved + rescaled, peak, may_be_nan, ..mixed }
                }
            });
        }
    })
}

fn softmax(scores: &[Expected], precision: Precision) -> Vec<Share> {
    let top = scores.iter().map(|score| score.value).fold(f64::NEG_INFINITY, max_or_nan);
    let gap_and_error = |score: &Expected| {
        let gap = score.value - top;
        let error = score.tolerance + precision.epsilon * (score.value.abs() - gap + STEPS);
        (gap, if gap.is_finite() { error } else { 0.0 })
    };
    let (mut total, mut least_total) = (0.0, 0.0);
    for (gap, error) in scores.iter().map(gap_and_error) {
        total += gap.exp();
        least_total += (gap - error).exp();
    }
    let share = |(gap, error): (f64, f64)| Share {
        value: gap.exp() / total,
        error: ((gap + error).exp() * -(-error).exp_m1() / least_total).min(1.0),
    };
    scores.iter().map(gap_and_error).map(share).collect()
}
