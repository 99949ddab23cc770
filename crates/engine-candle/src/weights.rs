//! Matmul with weights in one of candle's GGML formats.

use candle_core::quantized::{GgmlDType, QMatMul, QTensor};
use candle_core::{Module, Result, Tensor, bail};
use tensormark_protocol::Loaded;
use tensormark_suite::WeightFormat;
use tensormark_worker::eager::Operation;

use crate::ops::unary;
use crate::tensor::CandleTensor;

/// Quantizes `weight`, and adds what it then occupies to `loaded`.
pub(super) fn matmul(
    weight: &Tensor,
    format: WeightFormat,
    loaded: &mut Loaded,
) -> Result<Operation<CandleTensor>> {
    // candle's weights are [n, k], with blocks along the last axis.
    let weight = QTensor::quantize(&weight.t()?.contiguous()?, ggml_dtype(format)?)?;
    loaded.stored_bytes += weight.storage_size_in_bytes() as u64;
    loaded.notes.push("candle quantizes the first input to 8 bits on every call".into());
    let layer = QMatMul::from_qtensor(weight)?;
    Ok(unary(move |x| layer.forward(x)))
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
