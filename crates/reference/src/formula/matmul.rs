//! Matrix products, with batch axes that broadcast.

use super::product::{Block, Factor, Sums, Walk};
use super::weight_loss::WeightLoss;
use super::{Arithmetic, Emit, for_each_index};
use crate::operand::Operand;

pub(super) fn matmul(inputs: &[Operand], shape: &[usize], arithmetic: Arithmetic, emit: Emit) {
    let (a, b, bias) = (&inputs[0], &inputs[1], inputs.get(2));
    let Arithmetic { precision, weights, values_only } = arithmetic;
    let (a_axis, b_axis) = (a.shape().len() - 1, b.shape().len() - 2);
    let (a_terms, b_terms) = (a.terms([a_axis]), b.terms([b_axis]));
    let mut terms = a_terms.times(b_terms);
    terms.grain = bias.map_or(terms.grain, |bias| terms.grain.min(bias.terms([]).grain));
    let loss = weights.map(|format| WeightLoss::new(format, b, a_terms, b_terms));
    let [rows, a_depth, b_depth, columns] = [(a, a_axis - 1), (a, a_axis), (b, b_axis), (b, b_axis + 1)]
        .map(|(operand, axis)| Walk::along(operand, axis));
    let (height, width) = (rows.len(), columns.len());

    for_each_index(&[&shape[..shape.len() - 2], &[1, 1]].concat(), |batch, index| {
        let left = Factor { operand: a, start: a.place(index), lines: &rows, depth: &a_depth };
        let right = Factor { operand: b, start: b.place(index), lines: &columns, depth: &b_depth };
        for block in Block::all(left, right) {
            let mut sums = Sums::new(&block, values_only);
            let mut losses = loss.as_ref().map(|loss| (loss, Sums::new(&block, false)));
            block.for_each_stretch(left, right, |rows, columns, depth| {
                sums.add(rows, columns, depth);
                if let Some((loss, sums)) = &mut losses {
                    loss.add(sums, rows, columns, depth);
                }
            });
            for (i, row) in block.rows.clone().enumerate() {
                for (j, column) in block.columns.clone().enumerate() {
                    let mut sum = sums.get(i, j);
                    bias.into_iter().for_each(|bias| sum.add(bias.at(&[column])));
                    let mut expected = sum.expected(terms, precision);
                    if let Some((loss, sums)) = &losses {
                        let loss = loss.tolerance(sums.get(i, j));
                        expected.tolerance += loss;
                        expected.undetermined = loss.is_infinite();
                    }
                    emit((batch * height + row) * width + column, expected);
                }
            }
        }
    });
}
