//! What does not reach ONNX Runtime.

use crate::{Case, Contender, DType, Op, OpKind};

pub(super) fn unsupported_reason(contender: &Contender, case: &Case) -> Option<String> {
    let pads_past_stride = (case.op.conv_geometry())
        .is_some_and(|geometry| geometry.axes.iter().any(|axis| axis.output_padding >= axis.stride));
    let has_view = case.inputs.iter().any(|input| !input.view.is_empty());
    let reasons = [
        ([contender.dtype, contender.compute] != [DType::F32; 2], "is run here in f32 only"),
        (contender.weights.is_some(), "has none of the other engines' weight formats"),
        (has_view, "takes no views, only contiguous tensors"),
        (case.kind == OpKind::Quantize, "has no single node for a quantize case"),
        (case.op == Op::Cast { to: DType::Bf16 }, "cannot return bf16 to a page"),
        (pads_past_stride, "refuses an output_padding that is not smaller than the stride"),
    ];
    reasons.iter().find(|(applies, _)| *applies).map(|(_, reason)| format!("onnxruntime {reason}"))
}
