//! Attention, as candle-transformers mostly writes it, or through candle-nn's CPU `flash_attn`.

use candle_core::{Result, Tensor};
use candle_nn::attention::{AttnMask, flash_attn};
use candle_nn::ops::softmax_last_dim;
use half::{bf16, f16};
use tensormark_protocol::Task;
use tensormark_suite::DType;
use tensormark_worker::eager::Values;

use crate::call::{Operation, timed};
use crate::layout::has_uneven_batches;
use crate::product::copier;
use crate::tensor::{candle_dtype, from_values};

pub(crate) fn composed(task: &Task, causal: bool, notes: &mut Vec<String>) -> Result<Operation> {
    let Task { case, contender, .. } = task;
    let ([queries, keys], scale) = ([0, 1].map(|at| case.inputs[at].shape()[2]), scale(task));
    notes.push(
        "candle's attention is two matmuls and `softmax_last_dim`; `flash = true` times its `flash_attn`"
            .into(),
    );
    let [q, k, v] = [0, 1, 2].map(|at| copier(task, at, has_uneven_batches(task, at), notes));
    let mask =
        causal.then(|| causal_mask(queries, keys)?.to_dtype(candle_dtype(contender.compute))).transpose()?;
    Ok(timed(move |inputs| {
        let mut scores = (q(inputs.get(0)?)?.matmul(&k(inputs.get(1)?)?.t()?)? * scale)?;
        if let Some(mask) = &mask {
            scores = scores.broadcast_add(mask)?;
        }
        softmax_last_dim(&scores)?.matmul(&v(inputs.get(2)?)?)
    }))
}

pub(crate) fn flash(task: &Task, causal: bool) -> Operation {
    let (dtype, scale) = (task.contender.compute, scale(task) as f32);
    let kernel = match dtype {
        DType::F16 => flash_attn::<f16>,
        DType::Bf16 => flash_attn::<bf16>,
        _ => flash_attn::<f32>,
    };
    let mask = if causal { AttnMask::causal() } else { AttnMask::None };
    timed(move |inputs| {
        // It takes tokens before heads, and gives heads before tokens, for one batch always in f32.
        let input = |position| inputs.get(position)?.transpose(1, 2);
        kernel(&input(0)?, &input(1)?, &input(2)?, scale, mask.clone(), None, None)?
            .to_dtype(candle_dtype(dtype))
    })
}

fn scale(task: &Task) -> f64 {
    (task.case.inputs[0].shape()[3] as f64).sqrt().recip()
}

fn causal_mask(queries: usize, keys: usize) -> Result<Tensor> {
    let row = |query| (0..keys).map(move |key| if key <= query { 0.0 } else { f32::NEG_INFINITY });
    from_values(Values::F32((0..queries).flat_map(row).collect()), &[queries, keys])
}
