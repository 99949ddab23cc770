//! A matmul or linear with weights in one of candle's GGML formats.

use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{Module, Result, Tensor, bail};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::{Op, WeightFormat};

use crate::call::{Operation, timed};
use crate::layout::is_contiguous;
use crate::product::copier;

/// Quantizes `weight`, and adds what it then occupies to `loaded`. The call's inputs are x and any bias.
pub(super) fn matmul(
    task: &Task,
    weight: &Tensor,
    format: WeightFormat,
    loaded: &mut Loaded,
) -> Result<Operation> {
    // candle's weights are [n, k], with blocks along the last axis.
    let weight = if task.case.op == Op::Linear { weight.clone() } else { weight.t()?.contiguous()? };
    let weight = QTensor::quantize(&weight, ggml_dtype(format)?)?;
    loaded.stored_bytes += weight.storage_size_in_bytes() as u64;
    loaded.notes.push("candle quantizes the first input to 8 bits on every call".into());
    let layer = QMatMul::from_qtensor(weight)?;
    let copied = copier(task, 0, !is_contiguous(task, 0), &mut loaded.notes);
    Ok(timed(move |inputs| {
        let output = layer.forward(&copied(inputs.get(0)?)?)?;
        match inputs.optional(1)? {
            Some(bias) => output.broadcast_add(&bias),
            None => Ok(output),
        }
    }))
}

fn ggml_dtype(format: WeightFormat) -> Result<GgmlDType> {
    Ok(match format {
        WeightFormat::Q4_0 => GgmlDType::Q4_0,
        WeightFormat::Q4_1 => GgmlDType::Q4_1,
        WeightFormat::Q5_0 => GgmlDType::Q5_0,
        WeightFormat::Q5_1 => GgmlDType::Q5_1,
        WeightFormat::Q8_0 => GgmlDType::Q8_0,
        WeightFormat::Q8_1 => GgmlDType::Q8_1,
        WeightFormat::Q2K => GgmlDType::Q2K,
        WeightFormat::Q3K => GgmlDType::Q3K,
        WeightFormat::Q4K => GgmlDType::Q4K,
        WeightFormat::Q5K => GgmlDType::Q5K,
        WeightFormat::Q6K => GgmlDType::Q6K,
        WeightFormat::Q8K => GgmlDType::Q8K,
        _ => bail!("candle has no {format} weights"),
    })
}
