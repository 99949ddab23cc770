//! Matmuls and linear layers.

use candle_core::{Module, Result, Tensor};
use candle_nn::Linear;
use tensormark_protocol::Task;

use crate::call::{Operation, timed};
use crate::layout::{has_uneven_batches, is_contiguous};

const JOINED: &str =
    "candle's matmul has at most two batch axes, so the timed call joins them with `reshape`";

pub(crate) fn matmul(task: &Task, notes: &mut Vec<String>) -> Operation {
    let (shapes, output) = ([0, 1].map(|at| task.case.inputs[at].shape()), task.case.output_shape.clone());
    // `broadcast_matmul` folds these batches into rows.
    let folds = shapes[1].len() == 2 && is_contiguous(task, 0);
    if output.len() > 4 && !folds {
        notes.push(JOINED.into());
        let whole = shapes.map(|shape| [batch(&output), &shape[shape.len() - 2..]].concat());
        return timed(move |inputs| {
            let joined =
                |at: usize| inputs.get(at)?.broadcast_as(&whole[at][..])?.flatten_to(output.len() - 3);
            joined(0)?.matmul(&joined(1)?)?.reshape(&output[..])
        });
    }
    // `broadcast_matmul` makes its own copy of an input that it has to broadcast.
    let kept = shapes.map(|shape| batch(&shape) == batch(&output));
    let [a, b] = [0, 1].map(|at| copier(task, at, kept[at] && has_uneven_batches(task, at), notes));
    let call = if kept == [true; 2] { Tensor::matmul } else { Tensor::broadcast_matmul };
    timed(move |inputs| call(&a(inputs.get(0)?)?, &b(inputs.get(1)?)?))
}

/// A layer only holds its arguments, so making one costs nothing.
pub(crate) fn linear(task: &Task, notes: &mut Vec<String>) -> Operation {
    let output = task.case.output_shape.clone();
    let joins = output.len() > 4;
    notes.extend(joins.then(|| JOINED.into()));
    let copied = copier(task, 0, has_uneven_batches(task, 0), notes);
    timed(move |inputs| {
        let (x, layer) = (copied(inputs.get(0)?)?, Linear::new(inputs.get(1)?, inputs.optional(2)?));
        match joins {
            true => layer.forward(&x.flatten_to(output.len() - 2)?)?.reshape(&output[..]),
            false => layer.forward(&x),
        }
    })
}

/// The step that makes an input fit for a matmul: `contiguous` if it is `refused` as it is.
pub(crate) fn copier(
    task: &Task,
    position: usize,
    refused: bool,
    notes: &mut Vec<String>,
) -> fn(Tensor) -> Result<Tensor> {
    if !refused {
        return Ok;
    }
    let name = task.case.kind.signature().inputs[position];
    notes.push(format!(
        "candle's matmul refuses this view of {name}, so the timed call copies it with `contiguous`"
    ));
    |tensor| tensor.contiguous()
}

fn batch(shape: &[usize]) -> &[usize] {
    &shape[..shape.len() - 2]
}
