//! What candle lacks.

use super::unsupported_weights;
use crate::{Case, Contender, DType, Op, OpKind, WeightFormat};

pub(super) fn unsupported_reason(contender: &Contender, case: &Case) -> Option<String> {
    unsupported_weights(contender, case, WeightFormat::is_ggml).or_else(|| match case.op {
        _ if case.weights_of(contender).is_some() && contender.compute == DType::F64 => {
            Some("candle's quantized matmul has no f64".into())
        }
        Op::Attention { causal, flash: true } => flash_attn_needs(contender, case, causal)
            .map(|needs| format!("candle's flash_attn takes only {needs}")),
        _ => unsupported_conv(contender, case),
    })
}

fn unsupported_conv(contender: &Contender, case: &Case) -> Option<String> {
    let (kind, geometry) = (case.kind, case.op.conv_geometry()?);
    if geometry.axes.len() == 3 {
        return Some(format!("candle has no {kind}"));
    }
    let strides_differ = geometry.axes.iter().any(|axis| axis.stride != geometry.axes[0].stride);
    let forms = [
        (geometry.transposed && strides_differ, "per-axis stride"),
        (shared_dilation(case).is_none(), "per-axis dilation"),
        (kind == OpKind::Conv2d && contender.compute == DType::Bf16, "bf16"),
    ];
    forms.iter().find(|(used, _)| *used).map(|(_, form)| format!("candle has no {form} in {kind}"))
}

/// One dilation that serves every axis of a convolution. Any serves an axis where the kernel has size 1.
pub fn shared_dilation(case: &Case) -> Option<usize> {
    let (axes, weight) = (case.op.conv_geometry()?.axes, case.inputs[1].shape());
    let mut needed =
        axes.iter().zip(&weight[2..]).filter(|(_, size)| **size > 1).map(|(axis, _)| axis.dilation);
    let first = needed.next().unwrap_or(axes[0].dilation);
    needed.all(|dilation| dilation == first).then_some(first)
}

fn flash_attn_needs(contender: &Contender, case: &Case, causal: bool) -> Option<&'static str> {
    let (q, v) = (case.inputs[0].shape(), case.inputs[2].shape());
    match contender.compute {
        // It accepts f64, but computes in f32.
        DType::F64 => Some("f32, f16 and bf16"),
        DType::Bf16 if q[0] > 1 => Some("one batch in bf16"),
        _ if q[3] != v[3] => Some("values as wide as the keys"),
        // With other lengths, which keys it hides depends on the batch size and the number of queries.
        _ if causal && q[2] != v[2] => Some("as many queries as keys when it is causal"),
        _ => None,
    }
}
