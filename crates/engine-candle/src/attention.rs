//! Attention: candle-nn's CPU flash attention where it has the form, and otherwise two matmuls.

use candle_core::{Result, Tensor};
use candle_nn::attention::{AttnMask, flash_attn};
use candle_nn::ops::softmax_last_dim;
use half::{bf16, f16};
use tensormark_protocol::Task;
use tensormark_suite::DType;
use tensormark_suite::support::candle::flash_attention_needs;
use tensormark_worker::eager::{EngineTensor, Operation, Values};

use crate::ops::composed;
use crate::tensor::CandleTensor;
use crate::tensor::from_values;

pub(super) fn attention(
    task: &Task,
    causal: bool,
    notes: &mut Vec<String>,
) -> Result<Operation<CandleTensor>> {
    let Task { case, contender, .. } = task;
    let (q, keys) = (case.inputs[0].shape(), case.inputs[1].shape()[2]);
    let scale = (q[3] as f64).sqrt().recip();
    let Some(needs) = flash_attention_needs(contender, case) else {
        return Ok(flash(contender.compute, scale as f32, causal));
    };
    notes.push(composed("attention", needs));
    let mask = causal.then(|| CandleTensor(causal_mask(q[2], keys)?).cast(contender.compute)).transpose()?;
    Ok(Box::new(move |inputs| {
        let mut scores = (inputs.get(0)?.matmul(&inputs.get(1)?.t()?)? * scale)?;
        if let Some(mask) = &mask {
            scores = scores.broadcast_add(mask)?;
        }
        softmax_last_dim(&scores)?.matmul(&inputs.get(2)?.0).map(CandleTensor)
    }))
}

fn flash(dtype: DType, scale: f32, causal: bool) -> Operation<CandleTensor> {
    let kernel = match dtype {
        DType::F16 => flash_attn::<f16>,
        DType::Bf16 => flash_attn::<bf16>,
        _ => flash_attn::<f32>,
    };
    let mask = if causal { AttnMask::causal() } else { AttnMask::None };
    Box::new(move |inputs| {
        // It takes tokens before heads, and gives heads before tokens, for one batch always in f32.
        let input = |position| inputs.get(position)?.transpose(1, 2);
        CandleTensor(kernel(&input(0)?, &input(1)?, &input(2)?, scale, mask.clone(), None, None)?).cast(dtype)
    })
}

fn causal_mask(queries: usize, keys: usize) -> Result<Tensor> {
    let row = |query| (0..keys).map(move |key| if key <= query { 0.0 } else { f32::NEG_INFINITY });
    from_values(Values::F32((0..queries).flat_map(row).collect()), &[queries, keys])
}
