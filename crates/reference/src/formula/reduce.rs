//! Many elements to one: along an axis, or over a pooling window.

use super::ElementFormula;
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision, Sum, Terms};
use tensormark_suite::PoolOptions;

pub(super) fn sum(x: &Operand, axis: usize, precision: Precision) -> impl ElementFormula {
    let terms = x.terms([axis]);
    move |index: &[usize]| along(x, axis, index).expected(terms, precision)
}

pub(super) fn mean(x: &Operand, axis: usize, precision: Precision) -> impl ElementFormula {
    let (terms, count) = (averaged(x.terms([axis])), x.shape()[axis] as f64);
    move |index: &[usize]| along(x, axis, index).expected(terms, precision).divided_by(count)
}

pub(super) fn avg_pool(x: &Operand, options: PoolOptions, precision: Precision) -> impl ElementFormula {
    let (terms, area) = (averaged(x.terms([2, 3])), options.kernel[0] as f64 * options.kernel[1] as f64);
    move |index: &[usize]| {
        window(x, options, index).collect::<Sum>().expected(terms, precision).divided_by(area)
    }
}

pub(super) fn max_pool(x: &Operand, options: PoolOptions, precision: Precision) -> impl ElementFormula {
    move |index: &[usize]| {
        let value = window(x, options, index).fold(f64::NEG_INFINITY, max_or_nan);
        Expected::within(value, precision.epsilon * value.abs())
    }
}

/// PyTorch's maximum, which a NaN wins.
#[inline]
pub(super) fn max_or_nan(best: f64, value: f64) -> f64 {
    if value > best || value.is_nan() { value } else { best }
}

/// A kernel may divide each term first, and then even whole numbers round.
pub(super) fn averaged(terms: Terms) -> Terms {
    Terms { grain: 0.0, ..terms }
}

fn along(x: &Operand, axis: usize, index: &[usize]) -> Sum {
    let first = [&index[..axis], &[0], &index[axis..]].concat();
    x.lane(x.place(&first), axis).values().collect()
}

/// Without the padding.
fn window(x: &Operand, options: PoolOptions, index: &[usize]) -> impl Iterator<Item = f64> {
    let [rows, columns] = [0, 1].map(|axis| {
        let (start, padding) = (index[axis + 2] * options.stride[axis], options.padding[axis]);
        start.saturating_sub(padding)..(start + options.kernel[axis] - padding).min(x.shape()[axis + 2])
    });
    rows.flat_map(move |row| {
        x.lane(x.place(&[index[0], index[1], row, 0]), 3).part(columns.start, columns.len()).values()
    })
}
