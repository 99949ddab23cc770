//! What candle lacks, and which of its kernels take which forms.

use super::{pads_unevenly, weights_lack};
use crate::{Case, Contender, ConvAxis, DType, Input, Layout, Op, OpKind, WeightFormat};

pub(super) fn lack(contender: &Contender, case: &Case) -> Option<String> {
    match case.op {
        Op::Matmul if case.weights_of(contender).is_some() => quantized_matmul_lack(contender, case),
        Op::Matmul => matmul_lack(contender, case),
        Op::MaxPool2d(options) | Op::AvgPool2d(options) if options.padding != [0; 2] => {
            Some(format!("candle has no padding in {}", case.kind))
        }
        Op::Attention { .. } if flash_attention_needs(contender, case).is_some() => {
            let strided = |input| !has_one_batch_stride(&arriving_layout(contender, input));
            case.inputs.iter().any(strided).then(|| STRIDED_BATCH.into())
        }
        _ => conv_lack(contender, case),
    }
}

const STRIDED_BATCH: &str = "candle's matmul refuses a view whose two batch axes are not evenly spaced";

fn matmul_lack(contender: &Contender, case: &Case) -> Option<String> {
    let [a, b] = [0, 1].map(|position| arriving_layout(contender, &case.inputs[position]));
    // `broadcast_matmul` folds these batches into rows.
    if b.shape.len() == 2 && is_contiguous(&a) {
        return None;
    }
    match case.output_shape[..] {
        [_, _, _, _, _, ..] => Some("candle's matmul has at most two batch axes".into()),
        [outer, inner, _, _] => {
            // It copies an input that it has to broadcast.
            let is_kept =
                |input: &Layout| matches!(input.shape[..], [x, y, _, _] if [x, y] == [outer, inner]);
            [a, b]
                .iter()
                .any(|input| is_kept(input) && !has_one_batch_stride(input))
                .then(|| STRIDED_BATCH.into())
        }
        _ => None,
    }
}

fn quantized_matmul_lack(contender: &Contender, case: &Case) -> Option<String> {
    weights_lack(contender, case, WeightFormat::is_ggml).or_else(|| {
        if contender.compute == DType::F64 {
            return Some("candle's quantized matmul has no f64".into());
        }
        (!arrives_contiguous(contender, &case.inputs[0]))
            .then(|| "candle's quantized matmul refuses a first input that is not contiguous".into())
    })
}

fn conv_lack(contender: &Contender, case: &Case) -> Option<String> {
    let (kind, geometry) = (case.kind, case.op.conv_geometry()?);
    let differs = |option: fn(&ConvAxis) -> usize| {
        geometry.axes.iter().any(|axis| option(axis) != option(&geometry.axes[0]))
    };
    let forms = [
        (pads_unevenly(&geometry), "asymmetric padding"),
        (differs(|axis| axis.stride), "per-axis stride"),
        (differs(|axis| axis.padding.0), "per-axis padding"),
        (differs(|axis| axis.dilation), "per-axis dilation"),
        (differs(|axis| axis.output_padding), "per-axis output_padding"),
        (kind == OpKind::ConvTranspose2d && geometry.groups > 1, "groups"),
        (kind == OpKind::Conv2d && contender.compute == DType::Bf16, "bf16"),
    ];
    if geometry.axes.len() == 3 {
        return Some(format!("candle has no {kind}"));
    }
    forms.iter().find(|(used, _)| *used).map(|(_, form)| format!("candle has no {form} in {kind}"))
}

/// What `flash_attn` takes that this case is not, if anything.
pub fn flash_attention_needs(contender: &Contender, case: &Case) -> Option<&'static str> {
    let (q, v) = (case.inputs[0].shape(), case.inputs[2].shape());
    // With other lengths, which keys it hides depends on the batch size and the number of queries.
    let causal_and_uneven = case.op == (Op::Attention { causal: true }) && q[2] != v[2];
    match contender.compute {
        // It accepts f64, but computes in f32.
        DType::F64 => Some("f32, f16 and bf16"),
        DType::Bf16 if q[0] > 1 => Some("one batch in bf16"),
        _ if q[3] != v[3] => Some("values as wide as the keys"),
        _ if causal_and_uneven => Some("as many queries as keys when it is causal"),
        _ => None,
    }
}

pub fn arrives_contiguous(contender: &Contender, input: &Input) -> bool {
    is_contiguous(&arriving_layout(contender, input))
}

/// As the operation sees it: candle's cast writes a contiguous tensor.
fn arriving_layout(contender: &Contender, input: &Input) -> Layout {
    if contender.is_bridged() { Layout::contiguous(&input.shape()) } else { input.layout() }
}

fn is_contiguous(layout: &Layout) -> bool {
    let dense = Layout::contiguous(&layout.shape).strides;
    (0..dense.len()).all(|axis| layout.shape[axis] == 1 || layout.strides[axis] == dense[axis])
}

/// Whether one stride steps through every matrix of a tensor of rank 4.
fn has_one_batch_stride(Layout { shape, strides, .. }: &Layout) -> bool {
    shape[0] == 1 || shape[1] == 1 || strides[0] == strides[1] * shape[1]
}
