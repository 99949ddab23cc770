//! A matmul or linear with weights in one of burn's quantization schemes.

use burn_tensor::module;
use burn_tensor::quantization::{QuantScheme, QuantStore, QuantValue, ScaleDtype};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::{DType, Engine, Op, WeightFormat};
use tensormark_worker::eager::{EngineTensor, Operation};

use crate::tensor::{AnyTensor, Ranked, with_rank};

/// Quantizes `weight`, and adds what it then occupies to `loaded`. The call's inputs are x and any bias.
pub(super) fn matmul(
    Task { case, contender, .. }: &Task,
    weight: AnyTensor,
    format: WeightFormat,
    loaded: &mut Loaded,
) -> Result<Operation<AnyTensor>, String> {
    let scheme = scheme(format)?;
    // burn-ndarray's quantizer reads only f32, and burn-flex's converts to it.
    let weight = with_rank!(weight.cast(DType::F32)?, |weight| weight.quantize_dynamic(&scheme).erase());

    // Both engines hold a code of any width in a byte.
    let codes: usize = case.inputs[1].shape().iter().product();
    let scales = format.block().map_or(1, |block| codes / block);
    loaded.stored_bytes += (codes + scales * DType::F32.bytes()) as u64;

    let has_kernel =
        (contender.engine, format, contender.compute) == (Engine::BurnNdarray, WeightFormat::Q2S, DType::F32);
    if !has_kernel || case.output_shape.len() > 2 {
        let unless =
            if has_kernel && case.op == Op::Linear { ", unless it folds the batches into rows" } else { "" };
        loaded.notes.push(format!("{} dequantizes the weights on every call{unless}", contender.engine));
    }
    if case.op == Op::Linear {
        return Ok(Box::new(move |inputs| {
            let (weight, bias) = (weight.clone().ranked(), inputs.optional(1)?.map(AnyTensor::ranked));
            Ok(with_rank!(inputs.get(0)?, |x| module::linear(x, weight, bias).erase()))
        }));
    }
    Ok(Box::new(move |inputs| Ok(with_rank!(inputs.get(0)?, |x| x.matmul(weight.clone().ranked()).erase()))))
}

fn scheme(format: WeightFormat) -> Result<QuantScheme, String> {
    let value = match format {
        WeightFormat::Q8S | WeightFormat::Q8SBlock32 => QuantValue::Q8S,
        WeightFormat::Q8F | WeightFormat::Q8FBlock32 => QuantValue::Q8F,
        WeightFormat::Q4S | WeightFormat::Q4SBlock32 => QuantValue::Q4S,
        WeightFormat::Q4F | WeightFormat::Q4FBlock32 => QuantValue::Q4F,
        WeightFormat::Q2S | WeightFormat::Q2SBlock32 => QuantValue::Q2S,
        WeightFormat::Q2F | WeightFormat::Q2FBlock32 => QuantValue::Q2F,
        _ => return Err(format!("burn has no {format} weights")),
    };
    let scheme = QuantScheme::default().with_value(value).with_store(QuantStore::Native);
    Ok(match format.block() {
        Some(along_k) => scheme.per_block([along_k as u8, 1], ScaleDtype::F32),
        None => scheme.per_tensor(ScaleDtype::F32),
    })
}
