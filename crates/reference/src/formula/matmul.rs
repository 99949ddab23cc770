//! Matrix products, with batch axes that broadcast.

use tensormark_suite::WeightFormat;

use super::Formula;
use super::weight_loss::WeightLoss;
use crate::operand::Operand;
use crate::tolerance::{Precision, Sum};

pub(super) fn matmul<'a>(
    a: &'a Operand,
    b: &'a Operand,
    bias: Option<&'a Operand>,
    precision: Precision,
    weights: Option<WeightFormat>,
) -> Formula<'a> {
    let (a_axis, b_axis) = (a.shape().len() - 1, b.shape().len() - 2);
    let (a_terms, b_terms) = (a.terms([a_axis]), b.terms([b_axis]));
    let loss = weights.map(|format| WeightLoss::new(format, b, a_terms, b_terms));
    let mut terms = a_terms.times(b_terms);
    terms.grain = bias.map_or(terms.grain, |bias| terms.grain.min(bias.terms([]).grain));
    let mut first = Vec::new();
    Box::new(move |index, emit| {
        let mut start = |operand: &Operand, back: usize| {
            index.clone_into(&mut first);
            first[index.len() - back] = 0;
            operand.place(&first)
        };
        let (row, column) = (a.lane(start(a, 1), a_axis), b.lane(start(b, 2), b_axis));
        let mut sum = Sum::default();
        row.add_products(column, &mut sum);
        if let Some(bias) = bias {
            sum.add(bias.at(index));
        }
        let mut expected = sum.expected(terms, precision);
        if let Some(loss) = &loss {
            let loss = loss.tolerance(row, column, index[index.len() - 1]);
            expected.tolerance += loss;
            expected.undetermined = loss.is_infinite();
        }
        emit(expected);
    })
}
