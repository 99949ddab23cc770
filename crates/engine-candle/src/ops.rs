//! The call that a user of candle writes for each operation.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::ops::{layer_norm, layer_norm_slow, rms_norm, rms_norm_slow, softmax, softmax_last_dim};
use candle_nn::{
    Conv1d, Conv1dConfig, Conv2d, Conv2dConfig, ConvTranspose1d, ConvTranspose1dConfig, ConvTranspose2d,
    ConvTranspose2dConfig,
};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::support::candle::arrives_contiguous;
use tensormark_suite::{ConvOptions, ConvTransposeOptions, DType, Op, PoolOptions};
use tensormark_worker::eager::{EngineTensor, Operation};
use tensormark_worker::quantize;

use crate::attention::attention;
use crate::tensor::CandleTensor;
use crate::tensor::candle_dtype;

pub(super) fn operation(task: &Task, loaded: &mut Loaded) -> Result<Operation<CandleTensor>> {
    let (Task { case, contender, .. }, notes) = (task, &mut loaded.notes);
    let contiguous = case.inputs.iter().all(|input| arrives_contiguous(contender, input));
    Ok(match case.op {
        Op::Matmul if case.inputs.iter().all(|input| batch(&input.shape()) == batch(&case.output_shape)) => {
            binary(Tensor::matmul)
        }
        Op::Matmul => binary(Tensor::broadcast_matmul),
        Op::Conv1d(options) => {
            let (padding, stride, dilation, groups) = on_every_axis(options);
            convolution(Conv1d::new, Conv1dConfig { padding, stride, dilation, groups, cudnn_fwd_algo: None })
        }
        Op::Conv2d(options) => {
            let (padding, stride, dilation, groups) = on_every_axis(options);
            convolution(Conv2d::new, Conv2dConfig { padding, stride, dilation, groups, cudnn_fwd_algo: None })
        }
        Op::ConvTranspose1d(ConvTransposeOptions { conv, output_padding: [output_padding] }) => {
            let (padding, stride, dilation, groups) = on_every_axis(conv);
            let config = ConvTranspose1dConfig { padding, output_padding, stride, dilation, groups };
            convolution(ConvTranspose1d::new, config)
        }
        Op::ConvTranspose2d(ConvTransposeOptions { conv, output_padding: [output_padding, _] }) => {
            let (padding, stride, dilation, _) = on_every_axis(conv);
            convolution(
                ConvTranspose2d::new,
                ConvTranspose2dConfig { padding, output_padding, stride, dilation },
            )
        }
        Op::Conv3d(_) | Op::ConvTranspose3d(_) => bail!("candle has no {}", case.kind),
        Op::MaxPool2d(options) => pool(Tensor::max_pool2d_with_stride, options),
        Op::AvgPool2d(options) => pool(Tensor::avg_pool2d_with_stride, options),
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
            Box::new(move |inputs| {
                let weight = ones.clone().map_or_else(|| Ok(inputs.get(1)?.0), Result::Ok)?;
                let bias = zeros.clone().map_or_else(|| Ok(inputs.get(2)?.0), Result::Ok)?;
                norm(&inputs.get(0)?.0, &weight, &bias, eps as f32).map(CandleTensor)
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
        Op::Attention { causal } => attention(task, causal, notes)?,
        Op::Cast { to } => Box::new(move |inputs| inputs.get(0)?.cast(to)),
        Op::Quantize(ref config) => quantize::operation(task, config, loaded, CandleTensor::from_values)?,
    })
}

pub(super) fn unary(call: impl Fn(&Tensor) -> Result<Tensor> + 'static) -> Operation<CandleTensor> {
    Box::new(move |inputs| call(&inputs.get(0)?.0).map(CandleTensor))
}

fn binary(call: impl Fn(&Tensor, &Tensor) -> Result<Tensor> + 'static) -> Operation<CandleTensor> {
    Box::new(move |inputs| call(&inputs.get(0)?.0, &inputs.get(1)?.0).map(CandleTensor))
}

fn batch(shape: &[usize]) -> &[usize] {
    &shape[..shape.len() - 2]
}

/// Padding, stride, dilation and groups. The support table admits only axes that agree.
fn on_every_axis<const N: usize>(options: ConvOptions<N>) -> (usize, usize, usize, usize) {
    (options.padding[0].0, options.stride[0], options.dilation[0], options.groups)
}

/// A layer only holds its arguments, so making one costs nothing.
fn convolution<Layer: Module, Config: Copy + 'static>(
    layer: impl Fn(Tensor, Option<Tensor>, Config) -> Layer + 'static,
    config: Config,
) -> Operation<CandleTensor> {
    Box::new(move |inputs| {
        layer(inputs.get(1)?.0, inputs.optional(2)?.map(|bias| bias.0), config)
            .forward(&inputs.get(0)?.0)
            .map(CandleTensor)
    })
}

fn pool(
    call: impl Fn(&Tensor, (usize, usize), (usize, usize)) -> Result<Tensor> + 'static,
    options: PoolOptions,
) -> Operation<CandleTensor> {
    unary(move |x| call(x, options.kernel.into(), options.stride.into()))
}

/// The note for a case that a fused kernel does not take.
pub(super) fn composed(op: &str, takes: &str) -> String {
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
