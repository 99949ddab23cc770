//! Sums of products, a block at a time. Matmuls and convolutions spend their check here.

use std::ops::Range;

use crate::operand::Operand;
use crate::tolerance::Sum;

/// The rows, and the columns, of one block of the output.
const LINES: usize = 128;
/// The terms that are added at a time. Every weight format's block divides it.
const DEPTH: usize = 256;
/// Columns that are summed together, as many as the vector registers hold.
const LANES: usize = 8;

/// Nested loops through storage, outermost first, as lengths and strides. A stride that goes
/// backwards wraps around.
#[derive(Clone, Default)]
pub(super) struct Walk(pub Vec<(usize, usize)>);

impl Walk {
    pub fn along(operand: &Operand, axis: usize) -> Self {
        Self(vec![(operand.shape()[axis], operand.layout.strides[axis])])
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(len, _)| len).product()
    }

    /// How far from the start each of these steps is.
    pub fn offsets(&self, steps: Range<usize>) -> Vec<usize> {
        let (&(inner, stride), outer) = self.0.split_last().expect("a walk has a loop");
        let mut offsets = Vec::with_capacity(steps.len());
        while offsets.len() < steps.len() {
            let step = steps.start + offsets.len();
            let (_, start) = outer.iter().rfold((step / inner, 0_usize), |(rest, offset), &(len, stride)| {
                (rest / len, offset.wrapping_add((rest % len).wrapping_mul(stride)))
            });
            let run = (step % inner..inner).take(steps.end - step);
            offsets.extend(run.map(|at| start.wrapping_add(at.wrapping_mul(stride))));
        }
        offsets
    }
}

/// One side of a product: a line of values for each row of the output, or for each column.
#[derive(Clone, Copy)]
pub(super) struct Factor<'a> {
    pub operand: &'a Operand,
    pub start: usize,
    pub lines: &'a Walk,
    pub depth: &'a Walk,
}

impl Factor<'_> {
    /// Replaces `values` with this part of each of these lines, one line after another.
    pub fn read(&self, lines: Range<usize>, depth: Range<usize>, values: &mut Vec<f64>) {
        let offsets = self.depth.offsets(depth);
        values.clear();
        for line in self.lines.offsets(lines) {
            self.operand.gather(self.start.wrapping_add(line), &offsets, values);
        }
    }
}

/// A part of the output that is summed at once.
#[derive(Clone)]
pub(super) struct Block {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Block {
    pub fn all(left: Factor, right: Factor) -> impl Iterator<Item = Self> {
        let columns = right.lines.len();
        pieces(left.lines.len(), LINES).flat_map(move |rows| {
            pieces(columns, LINES).map(move |columns| Self { rows: rows.clone(), columns })
        })
    }

    /// Calls `add` with each stretch of the terms: the left lines, the right lines, and their length.
    pub fn for_each_stretch(&self, left: Factor, right: Factor, mut add: impl FnMut(&[f64], &[f64], usize)) {
        let (mut rows, mut columns) = (Vec::new(), Vec::new());
        for depth in pieces(left.depth.len(), DEPTH) {
            left.read(self.rows.clone(), depth.clone(), &mut rows);
            right.read(self.columns.clone(), depth.clone(), &mut columns);
            add(&rows, &columns, depth.len());
        }
    }
}

fn pieces(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(most).map(move |start| start..len.min(start + most))
}

/// The sums of one block.
pub(super) struct Sums {
    /// For each group of [`LANES`] columns, one per row.
    lanes: Vec<Lanes>,
    rows: usize,
    count: usize,
    totals_only: bool,
}

impl Sums {
    pub fn new(block: &Block, totals_only: bool) -> Self {
        let rows = block.rows.len();
        let lanes = vec![Lanes::default(); rows * block.columns.len().div_ceil(LANES)];
        Self { lanes, rows, count: 0, totals_only }
    }

    /// Adds the products of each row with each column. All are `depth` long.
    pub fn add(&mut self, rows: &[f64], columns: &[f64], depth: usize) {
        let mut interleaved = vec![[0.0; LANES]; depth];
        for (group, sums) in columns.chunks(LANES * depth).zip(self.lanes.chunks_mut(self.rows)) {
            for (lane, column) in group.chunks(depth).enumerate() {
                interleaved.iter_mut().zip(column).for_each(|(values, &value)| values[lane] = value);
            }
            for (sums, row) in sums.iter_mut().zip(rows.chunks(depth)) {
                match self.totals_only {
                    true => sums.add::<true>(row, &interleaved),
                    false => sums.add::<false>(row, &interleaved),
                }
            }
        }
        self.count += depth;
    }

    /// Counted from the block's corner.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Sum {
        let (sums, lane) = (&self.lanes[column / LANES * self.rows + row], column % LANES);
        let (total, magnitude, squares) = (sums.total[lane], sums.magnitude[lane], sums.squares[lane]);
        Sum { total, magnitude, squares, count: self.count }
    }
}

/// Several [`Sum`]s side by side, so that they are added to with vector instructions.
#[derive(Clone, Copy, Default)]
struct Lanes {
    total: [f64; LANES],
    magnitude: [f64; LANES],
    squares: [f64; LANES],
}

impl Lanes {
    /// Not inlined: a browser optimizes a function only between calls.
    #[inline(never)]
    fn add<const TOTALS_ONLY: bool>(&mut self, row: &[f64], columns: &[[f64; LANES]]) {
        let Self { mut total, mut magnitude, mut squares } = *self;
        for (factor, values) in row.iter().zip(columns) {
            for lane in 0..LANES {
                let term = factor * values[lane];
                total[lane] += term;
                if !TOTALS_ONLY {
                    magnitude[lane] += term.abs();
                    squares[lane] += term * term;
                }
            }
        }
        *self = Self { total, magnitude, squares };
    }
}
