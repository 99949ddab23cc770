//! The call that a user of candle writes for each operation.

use candle_core::{Device, Result, Tensor};
use candle_nn::ops::{layer_norm, layer_norm_slow, rms_norm, rms_norm_slow, softmax, softmax_last_dim};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::{DType, Op};
use tensormark_worker::quantize;

use crate::call::{Operation, binary, timed, unary};
use crate::layout::is_contiguous;
use crate::tensor::{CandleTensor, candle_dtype};
use crate::{attention, product, window};

pub(super) fn operation(task: &Task, loaded: &mut Loaded) -> Result<Operation> {
    let (case, notes) = (&task.case, &mut loaded.notes);
    let contiguous = (0..case.inputs.len()).all(|position| is_contiguous(task, position));
    Ok(match case.op {
        Op::Matmul => product::matmul(task, notes),
        Op::Linear => product::linear(task, notes),
        Op::Conv1d(_)
        | Op::Conv2d(_)
        | Op::Conv3d(_)
        | Op::ConvTranspose1d(_)
        | Op::ConvTranspose2d(_)
        | Op::ConvTranspose3d(_) => window::convolution(case, notes)?,
        Op::MaxPool2d(options) => window::max_pool(options, notes),
        Op::AvgPool2d(options) => window::avg_pool(options, notes),
        Op::Softmax { axis } if contiguous && axis + 1 == case.output_shape.len() => unary(softmax_last_dim),
        Op::Softmax { axis } => {
            notes.push(composed("softmax", "the last axis of a contiguous tensor"));
            unary(move |x| softmax(x, axis))
        }
        Op::Sum { axis } => unary(move |x| x.sum(axis)),
        Op::Mean { axis } => unary(move |x| x.mean(axis)),
        Op::LayerNorm { eps } => {
            let norm = if fuses_norm(task, contiguous, notes) { layer_norm } else { layer_norm_slow };
            let (ones, zeros) = (neutral(task, 1, 1.0, notes)?, neutral(task, 2, 0.0, notes)?);
            timed(move |inputs| {
                let weight = ones.clone().map_or_else(|| inputs.get(1), Ok)?;
                let bias = zeros.clone().map_or_else(|| inputs.get(2), Ok)?;
                norm(&inputs.get(0)?, &weight, &bias, eps as f32)
            })
        }
        Op::RmsNorm { eps } => {
            let norm = if fuses_norm(task, contiguous, notes) { rms_norm } else { rms_norm_slow };
            match neutral(task, 1, 1.0, notes)? {
                Some(ones) => unary(move |x| norm(x, &ones, eps as f32)),
                None => binary(move |x, weight| norm(x, weight, eps as f32)),
            }
        }
        Op::Add if case.inputs[0].shape() == case.inputs[1].shape() => binary(Tensor::add),
        Op::Add => binary(Tensor::broadcast_add),
        Op::Mul if case.inputs[0].shape() == case.inputs[1].shape() => binary(Tensor::mul),
        Op::Mul => binary(Tensor::broadcast_mul),
        Op::Relu => unary(Tensor::relu),
        Op::Gelu => unary(Tensor::gelu_erf),
        Op::Silu => unary(Tensor::silu),
        Op::Attention { causal, flash: false } => attention::composed(task, causal, notes)?,
        Op::Attention { causal, flash: true } => attention::flash(task, causal),
        Op::Cast { to } => timed(move |inputs| inputs.get(0)?.to_dtype(candle_dtype(to))),
        Op::Quantize(ref config) => quantize::operation(task, config, loaded, CandleTensor::from_values)?,
    })
}

/// The note for a case that a fused kernel does not take.
fn composed(op: &str, takes: &str) -> String {
    format!("candle's fused {op} takes only {takes}, so this is composed of simpler operations")
}

fn fuses_norm(task: &Task, contiguous: bool, notes: &mut Vec<String>) -> bool {
    let fuses = contiguous && task.contender.compute != DType::F64;
    if !fuses {
        notes.push(composed(task.case.kind.name(), "contiguous f32, f16 and bf16"));
    }
    fuses
}

/// If the case leaves out this input of a norm: a row that changes nothing, since candle needs one.
fn neutral(task: &Task, position: usize, value: f32, notes: &mut Vec<String>) -> Result<Option<Tensor>> {
    let Task { case, contender, .. } = task;
    if position < case.inputs.len() {
        return Ok(None);
    }
    let name = case.kind.signature().inputs[position];
    notes.push(format!("candle's {} needs a {name}, so it is given one filled with {value}", case.kind));
    let row = case.output_shape[case.output_shape.len() - 1];
    Tensor::from_vec(vec![value; row], row, &Device::Cpu)?.to_dtype(candle_dtype(contender.compute)).map(Some)
}
