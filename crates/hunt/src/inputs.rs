//! Random ways to store and to fill an input of a given shape.

use tensormark_suite::{Fill, InputSpec, Number, View};

use crate::choices::Choices;

pub(super) const VIEWS: [&str; 3] = ["narrow", "transpose", "broadcast"];
pub(super) const NON_FINITE: &str = "non-finite value";

/// Scale and offset: all negative, tiny, wide, and far from zero.
const RANGES: [(f64, f64); 5] = [(1.0, -2.0), (1e-4, 0.0), (30.0, 0.0), (1.0, 100.0), (1.0, 30_000.0)];
const PATTERN: [f64; 7] = [1.0, -2.0, 3.0, 0.5, -1.5, 0.0, 2.5];
const SPECIALS: [f64; 3] = [f64::NAN, f64::NEG_INFINITY, f64::INFINITY];

/// At most one input is hard, so that an answer overflows only for a plain reason.
pub(super) fn inputs(choices: &mut Choices, shapes: Vec<Vec<usize>>) -> Vec<InputSpec> {
    let hard = choices.index(("hard input", 0), shapes.len());
    let input = |(position, shape)| {
        let (stored, view) = stored_and_view(choices, position, shape);
        let plain = InputSpec { view: view.iter().map(View::to_spec).collect(), ..InputSpec::default() };
        let plain = InputSpec { shape: stored[..].into(), ..plain };
        if position == hard { harden(choices, plain, stored.iter().product()) } else { plain }
    };
    shapes.into_iter().enumerate().map(input).collect()
}

/// Works backwards from the shape that the operation must see.
fn stored_and_view(choices: &mut Choices, position: usize, mut shape: Vec<usize>) -> (Vec<usize>, Vec<View>) {
    let [narrow, transpose, broadcast] = VIEWS.map(|name| (name, position));
    let (rank, mut view) = (shape.len(), Vec::new());
    if let Some(axis) = choices.kind(broadcast, 0.06, rank).checked_sub(1) {
        view.push(View::Broadcast(shape.clone()));
        shape[axis] = 1;
    }
    let pairs: Vec<_> = (0..rank).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    if let Some(pair) = choices.kind(transpose, 0.18, pairs.len()).checked_sub(1) {
        let (a, b) = pairs[pair];
        view.push(View::Transpose(a, b));
        shape.swap(a, b);
    }
    if let Some(axis) = choices.kind(narrow, 0.15, rank).checked_sub(1) {
        let start = choices.amount(("start", position), 0.6, 3);
        view.push(View::Narrow { axis, start, length: shape[axis] });
        shape[axis] += start.max(1);
    }
    view.reverse();
    (shape, view)
}

fn harden(choices: &mut Choices, input: InputSpec, len: usize) -> InputSpec {
    let mut values: Vec<_> = PATTERN.into_iter().take(len).map(Number).collect();
    if let Some(special) = choices.kind((NON_FINITE, 0), 0.12, SPECIALS.len()).checked_sub(1) {
        let at = choices.index(("place", 0), values.len());
        values[at] = Number(SPECIALS[special]);
        return InputSpec { values: Some(values), ..input };
    }
    const FILLS: usize = 4;
    match choices.kind(("hard data", 0), 0.4, FILLS + RANGES.len()) {
        0 => input,
        1 => InputSpec { fill: Some(Fill::Ones), ..input },
        2 => InputSpec { fill: Some(Fill::Zeros), ..input },
        3 => InputSpec { fill: Some(Fill::Normal), ..input },
        FILLS => InputSpec { values: Some(values), ..input },
        range => {
            let (scale, offset) = RANGES[range - FILLS - 1];
            InputSpec {
                scale: (scale != 1.0).then_some(scale),
                offset: (offset != 0.0).then_some(offset),
                ..input
            }
        }
    }
}
