//! Scaled dot-product attention, one query at a time.

use std::ops::Range;

use super::reduce::{averaged, max_or_nan};
use super::rows::STEPS;
use super::{Arithmetic, RowFormula};
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision, Sum};

/// Keeps a negligible part of a tolerance out of the subnormal numbers, which are slow.
const LEAST_UNDERFLOW: f64 = 1e-150;

/// A key's share of the attention, and how far the rounding of its score can move that.
struct Share {
    value: f64,
    error: f64,
}

pub(super) fn attention(inputs: &[Operand], causal: bool, arithmetic: Arithmetic) -> RowFormula<'_> {
    let (q, k, v, precision) = (&inputs[0], &inputs[1], &inputs[2], arithmetic.precision);
    let (keys, width) = (k.size_from_end(2), v.size_from_end(1));
    let root_width = (k.size_from_end(1) as f64).sqrt();
    let (score_terms, value_terms) = (averaged(q.terms([3]).times(k.terms([3]))), averaged(v.terms([2])));
    let has_non_finite = inputs.iter().any(Operand::has_non_finite);
    let underflow = precision.underflow.max(LEAST_UNDERFLOW);
    let mut line = Vec::new();
    Box::new(move |index, emit| {
        let (batch, head, query) = (index[0], index[1], index[2]);
        let (first_key, first_value) = (k.place(&[batch, head, 0, 0]), v.place(&[batch, head, 0, 0]));
        let mut score = |range: Range<usize>| -> Vec<Expected> {
            let mut sums = Columns::new(range.len());
            for (at, factor) in q.lane(q.place(index), 3).values().enumerate() {
                k.lane(first_key + at * k.layout.strides[3], 2)
                    .part(range.start, range.len())
                    .read(&mut line);
                sums.add(line.iter().map(|key| factor * key));
            }
            (0..range.len())
                .map(|key| sums.get(key).expected(score_terms, precision).divided_by(root_width))
                .collect()
        };
        let seen = if causal { keys.min(query + 1) } else { keys };
        let scores = score(0..seen);
        let peak = scores.iter().map(|score| score.peak).filter(|peak| peak.is_finite()).fold(0.0, f64::max);
        let shares = softmax(&scores, precision);
        // Kernels either skip a masked key or give it a share of zero, which keeps its NaN.
        let masked_nan = has_non_finite && score(seen..keys).iter().any(|score| !score.value.is_finite());
        let attends_to_nothing = scores.iter().all(|score| score.value == f64::NEG_INFINITY);

        let values_of = |key: usize| v.lane(first_value + key * v.layout.strides[2], 3);
        let (mut mixed, mut pulls) = (Columns::new(width), Columns::new(width));
        for (key, share) in shares.iter().enumerate() {
            values_of(key).read(&mut line);
            mixed.add(line.iter().map(|value| share.value * value));
        }
        for (key, share) in shares.iter().enumerate().filter(|_| !arithmetic.values_only) {
            values_of(key).read(&mut line);
            let pull =
                |(value, mixed): (&f64, &f64)| share.error * (value - mixed).abs() + underflow * value.abs();
            pulls.add(line.iter().zip(&mixed.total).map(pull));
        }

        for column in 0..width {
            let (sum, pulls) = (mixed.get(column), pulls.get(column));
            let mixed = sum.expected(value_terms, precision);
            let moved = match value_terms.random_signs {
                true => pulls.magnitude.min(2.0 * pulls.squares.sqrt()),
                false => pulls.magnitude,
            };
            let rescaled = (precision.drift(seen) + STEPS * precision.epsilon) * mixed.value.abs();
            let is_finite = |key| values_of(key).get(column).is_finite();
            let may_be_nan = masked_nan || (has_non_finite && !(0..keys).all(is_finite));
            emit(match attends_to_nothing {
                true => Expected { may_be_nan: true, ..Expected::default() },
                false => Expected {
                    tolerance: mixed.tolerance + moved + rescaled,
                    peak,
                    may_be_nan,
                    loose: mixed.loose || sum.is_drowned_by(moved),
                    ..mixed
                },
            });
        }
    })
}

/// A [`Sum`] for each column of some lines, laid out for vector instructions.
struct Columns {
    total: Vec<f64>,
    magnitude: Vec<f64>,
    squares: Vec<f64>,
    count: usize,
}

impl Columns {
    fn new(len: usize) -> Self {
        Self { total: vec![0.0; len], magnitude: vec![0.0; len], squares: vec![0.0; len], count: 0 }
    }

    #[inline(never)]
    fn add(&mut self, terms: impl Iterator<Item = f64>) {
        let sums = self.total.iter_mut().zip(&mut self.magnitude).zip(&mut self.squares);
        for (((total, magnitude), squares), term) in sums.zip(terms) {
            *total += term;
            *magnitude += term.abs();
            *squares += term * term;
        }
        self.count += 1;
    }

    fn get(&self, at: usize) -> Sum {
        Sum {
            total: self.total[at],
            magnitude: self.magnitude[at],
            squares: self.squares[at],
            count: self.count,
        }
    }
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
