//! Convolutions and pools. candle takes one number for all axes, so its users pad before and cut after.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::{
    Conv1d, Conv1dConfig, Conv2d, Conv2dConfig, ConvTranspose1d, ConvTranspose1dConfig, ConvTranspose2d,
    ConvTranspose2dConfig,
};
use tensormark_suite::support::candle::shared_dilation;
use tensormark_suite::{Case, ConvAxis, ConvGeometry, OpKind, PoolOptions};

use crate::call::{Operation, timed, unary};

pub(crate) fn max_pool(options: PoolOptions, notes: &mut Vec<String>) -> Operation {
    // A window that reaches the padding also holds the edge, so repeating the edge changes no maximum.
    pool(Tensor::max_pool2d_with_stride, ("pad_with_same", Tensor::pad_with_same), options, notes)
}

pub(crate) fn avg_pool(options: PoolOptions, notes: &mut Vec<String>) -> Operation {
    pool(Tensor::avg_pool2d_with_stride, ("pad_with_zeros", Tensor::pad_with_zeros), options, notes)
}

type Pad = fn(&Tensor, usize, usize, usize) -> Result<Tensor>;

fn pool(
    call: impl Fn(&Tensor, (usize, usize), (usize, usize)) -> Result<Tensor> + 'static,
    (pad_name, pad): (&str, Pad),
    PoolOptions { kernel, stride, padding: [rows, columns] }: PoolOptions,
    notes: &mut Vec<String>,
) -> Operation {
    if [rows, columns] == [0; 2] {
        return unary(move |x| call(x, kernel.into(), stride.into()));
    }
    notes.push(format!("candle's pools have no padding, so the timed call first pads with `{pad_name}`"));
    unary(move |x| call(&pad(&pad(x, 3, columns, columns)?, 2, rows, rows)?, kernel.into(), stride.into()))
}

/// One of candle-nn's layers on x, a weight and a bias.
type Convolve = Box<dyn Fn(&Tensor, Tensor, Option<Tensor>) -> Result<Tensor>>;

pub(crate) fn convolution(case: &Case, notes: &mut Vec<String>) -> Result<Operation> {
    let (Some(ConvGeometry { axes, groups, transposed }), Some(dilation)) =
        (case.op.conv_geometry(), shared_dilation(case))
    else {
        bail!("candle has no per-axis dilation in {}", case.kind)
    };
    let each = |option: fn(&ConvAxis) -> usize| axes.iter().map(option);
    let padding = each(|axis| axis.padding.0.min(axis.padding.1)).min().unwrap_or(0);
    let output_padding = each(|axis| axis.output_padding).max().unwrap_or(0);
    let stride = each(|axis| axis.stride).fold(0, greatest_common_divisor);
    let mut note = |lacking: &str, remedy: &str| {
        notes.push(format!("candle's {} has no {lacking}, so the timed call {remedy}", case.kind));
    };

    let mut convolve = match case.kind {
        OpKind::Conv1d => {
            layer(Conv1d::new, Conv1dConfig { padding, stride, dilation, groups, cudnn_fwd_algo: None })
        }
        OpKind::Conv2d => {
            layer(Conv2d::new, Conv2dConfig { padding, stride, dilation, groups, cudnn_fwd_algo: None })
        }
        OpKind::ConvTranspose1d => layer(
            ConvTranspose1d::new,
            ConvTranspose1dConfig { padding, output_padding, stride, dilation, groups },
        ),
        OpKind::ConvTranspose2d => {
            layer(ConvTranspose2d::new, ConvTranspose2dConfig { padding, output_padding, stride, dilation })
        }
        kind => bail!("candle has no {kind}"),
    };
    if case.kind == OpKind::ConvTranspose2d && groups > 1 {
        note("groups", "convolves each group alone and joins them");
        convolve = by_groups(convolve, groups);
    }
    let rest: Vec<_> = axes.iter().map(|axis| (axis.padding.0 - padding, axis.padding.1 - padding)).collect();
    if rest.iter().any(|&ends| ends != (0, 0))
        || each(|axis| axis.output_padding).any(|it| it != output_padding)
    {
        note(
            "uneven padding",
            if transposed { "cuts the output with `narrow`" } else { "first pads with `pad_with_zeros`" },
        );
        convolve = if transposed {
            cropped(convolve, rest, case.output_shape.clone())
        } else {
            padded(convolve, rest)
        };
    }
    for (index, axis) in (2..).zip(&axes).filter(|(_, axis)| axis.stride != stride) {
        note("per-axis stride", &format!("strides by {stride} and selects from axis {index}"));
        convolve = thinned(convolve, index, axis.stride / stride, case.output_shape[index])?;
    }
    Ok(timed(move |inputs| convolve(&inputs.get(0)?, inputs.get(1)?, inputs.optional(2)?)))
}

/// A layer only holds its arguments, so making one costs nothing.
fn layer<Layer: Module, Config: Copy + 'static>(
    new: impl Fn(Tensor, Option<Tensor>, Config) -> Layer + 'static,
    config: Config,
) -> Convolve {
    Box::new(move |x, weight, bias| new(weight, bias, config).forward(x))
}

/// As candle's other convolutions treat their groups.
fn by_groups(convolve: Convolve, groups: usize) -> Convolve {
    Box::new(move |x, weight, bias| {
        let pairs = x.chunk(groups, 1)?.into_iter().zip(weight.chunk(groups, 0)?);
        let parts = pairs.map(|(x, weight)| convolve(&x, weight, None)).collect::<Result<Vec<_>>>()?;
        let output = Tensor::cat(&parts, 1)?;
        match bias {
            Some(bias) => output.broadcast_add(&bias.reshape((1, (), 1, 1))?),
            None => Ok(output),
        }
    })
}

fn padded(convolve: Convolve, padding: Vec<(usize, usize)>) -> Convolve {
    Box::new(move |x, weight, bias| {
        let pad = |x: Tensor, (axis, &(begin, end)): (usize, _)| x.pad_with_zeros(axis, begin, end);
        convolve(&(2..).zip(&padding).try_fold(x.clone(), pad)?, weight, bias)
    })
}

fn cropped(convolve: Convolve, padding: Vec<(usize, usize)>, shape: Vec<usize>) -> Convolve {
    Box::new(move |x, weight, bias| {
        let crop = |output: Tensor, (axis, &(begin, _)): (usize, _)| output.narrow(axis, begin, shape[axis]);
        (2..).zip(&padding).try_fold(convolve(x, weight, bias)?, crop)
    })
}

fn thinned(convolve: Convolve, axis: usize, step: usize, len: usize) -> Result<Convolve> {
    let kept = Tensor::from_iter((0..len).map(|at| (at * step) as u32), &Device::Cpu)?;
    Ok(Box::new(move |x, weight, bias| convolve(x, weight, bias)?.contiguous()?.index_select(&kept, axis)))
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
