//! The call that a user of burn writes for each operation.

use burn_tensor::ops::{AttentionModuleOptions, AvgPoolOptions, MaxPoolOptions};
use burn_tensor::{Bool, DType as BurnDType, Device, Tensor, TensorData, activation, module};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::{Case, Op};
use tensormark_worker::eager::{EngineTensor, Operation, Values};
use tensormark_worker::quantize;

use crate::conv::{conv3d, convolution, transposed};
use crate::tensor::{AnyTensor, Ranked, from_values, with_rank};

/// An operation on a first input of any rank, which may read further inputs.
macro_rules! any_rank {
    (|$x:ident, $inputs:ident| $body:expr) => {
        Box::new(move |$inputs| Ok(with_rank!($inputs.get(0)?, |$x| $body.erase())))
    };
    (|$x:ident| $body:expr) => {
        any_rank!(|$x, inputs| $body)
    };
}

pub(super) fn operation(
    task: &Task,
    device: &Device,
    loaded: &mut Loaded,
) -> Result<Operation<AnyTensor>, String> {
    let (Task { case, contender, .. }, notes) = (task, &mut loaded.notes);
    Ok(match case.op {
        Op::Matmul => any_rank!(|a, inputs| a.matmul(inputs.get(1)?.ranked())),
        Op::Linear => any_rank!(|x, inputs| {
            module::linear(x, inputs.get(1)?.ranked(), inputs.optional(2)?.map(AnyTensor::ranked))
        }),
        Op::Conv1d(options) => convolution(module::conv1d, options),
        Op::Conv2d(options) => convolution(module::conv2d, options),
        Op::Conv3d(options) => conv3d(options, notes),
        Op::ConvTranspose1d(options) => transposed(module::conv_transpose1d, options, case, notes),
        Op::ConvTranspose2d(options) => transposed(module::conv_transpose2d, options, case, notes),
        Op::ConvTranspose3d(options) => transposed(module::conv_transpose3d, options, case, notes),
        Op::MaxPool2d(tensormark_suite::PoolOptions { kernel: kernel_size, stride, padding }) => {
            let padding = padding.map(|side| (side, side));
            let options = MaxPoolOptions { kernel_size, stride, padding, dilation: [1; 2], ceil_mode: false };
            Box::new(move |inputs| Ok(module::max_pool2d(inputs.get(0)?.ranked(), options.clone()).erase()))
        }
        Op::AvgPool2d(tensormark_suite::PoolOptions { kernel: kernel_size, stride, padding }) => {
            let padding = padding.map(|side| (side, side));
            let options =
                AvgPoolOptions { kernel_size, stride, padding, count_include_pad: true, ceil_mode: false };
            Box::new(move |inputs| Ok(module::avg_pool2d(inputs.get(0)?.ranked(), options.clone()).erase()))
        }
        Op::Softmax { axis } => any_rank!(|x| activation::softmax(x, axis)),
        Op::Sum { axis } => any_rank!(|x| x.sum_dim(axis)),
        Op::Mean { axis } => any_rank!(|x| x.mean_dim(axis)),
        Op::LayerNorm { eps } if case.inputs.len() == 1 => {
            notes.push("burn's layer norm needs a weight, so it is given ones".into());
            let row = case.output_shape[case.output_shape.len() - 1];
            let ones = from_values(Values::F32(vec![1.0; row]), &[row], device).cast(contender.compute)?;
            let ones: Tensor<1> = ones.ranked();
            any_rank!(|x| module::layer_norm(x, ones.clone(), None, eps))
        }
        Op::LayerNorm { eps } => any_rank!(|x, inputs| {
            module::layer_norm(x, inputs.get(1)?.ranked(), inputs.optional(2)?.map(AnyTensor::ranked), eps)
        }),
        Op::RmsNorm { eps } => {
            any_rank!(|x, inputs| rms_norm(x, inputs.optional(1)?.map(AnyTensor::ranked), eps))
        }
        Op::Add => any_rank!(|a, inputs| a.add(inputs.get(1)?.ranked())),
        Op::Mul => any_rank!(|a, inputs| a.mul(inputs.get(1)?.ranked())),
        Op::Relu => any_rank!(|x| activation::relu(x)),
        Op::Gelu => any_rank!(|x| activation::gelu(x)),
        Op::Silu => any_rank!(|x| activation::silu(x)),
        Op::Attention { causal, .. } => attention(case, causal, device, notes),
        Op::Cast { to } => Box::new(move |inputs| inputs.get(0)?.cast(to)),
        Op::Quantize(ref config) => {
            quantize::operation(task, config, loaded, |values, shape| Ok(from_values(values, shape, device)))?
        }
    })
}

/// burn has no kernel for this. Like its `RmsNorm` module, this squares half floats in f32.
fn rms_norm<const D: usize>(x: Tensor<D>, weight: Option<Tensor<D>>, eps: f64) -> Tensor<D> {
    let dtype = x.dtype();
    let wide = if dtype == BurnDType::F64 { dtype } else { BurnDType::F32 };
    let rms = x.clone().cast(wide).square().mean_dim(D - 1).add_scalar(eps).sqrt();
    let normalized = x / rms.cast(dtype);
    match weight {
        Some(weight) => normalized * weight,
        None => normalized,
    }
}

fn attention(case: &Case, causal: bool, device: &Device, notes: &mut Vec<String>) -> Operation<AnyTensor> {
    let (q, keys) = (case.inputs[0].shape(), case.inputs[1].shape()[2]);
    let mask = (causal && q[2] != keys).then(|| {
        notes.push("burn's `is_causal` aligns the last query with the last key, so a mask is given".into());
        let hidden = (0..q[0] * q[1] * q[2] * keys).map(|at| at % keys > at / keys % q[2]).collect();
        Tensor::<4, Bool>::from_data(TensorData::new(hidden, [q[0], q[1], q[2], keys]), device)
    });
    let options = AttentionModuleOptions { is_causal: causal && mask.is_none(), ..Default::default() };
    Box::new(move |inputs| {
        let (q, k, v) = (inputs.get(0)?.ranked(), inputs.get(1)?.ranked(), inputs.get(2)?.ranked());
        Ok(module::attention(q, k, v, mask.clone(), None, options).erase())
    })
}
