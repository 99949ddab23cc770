//! Convolutions. Where burn pads both ends of an axis alike, its users pad before or cut after.

use burn_tensor::ops::{ConvOptions, ConvTransposeOptions, PadMode};
use burn_tensor::{Tensor, module};
use tensormark_suite::{self as suite, Case};
use tensormark_worker::eager::Operation;

use crate::tensor::{AnyTensor, Ranked};

pub(crate) fn convolution<T: Ranked, const N: usize>(
    convolve: impl Fn(T, T, Option<Tensor<1>>, ConvOptions<N>) -> T + 'static,
    suite::ConvOptions { stride, padding, dilation, groups }: suite::ConvOptions<N>,
) -> Operation<AnyTensor> {
    let options = ConvOptions::new_with_padding(stride, padding, dilation, groups);
    operation(move |x, weight, bias| convolve(x, weight, bias, options.clone()))
}

pub(crate) fn conv3d(options: suite::ConvOptions<3>, notes: &mut Vec<String>) -> Operation<AnyTensor> {
    if options.padding.iter().all(|(begin, end)| begin == end) {
        return convolution(module::conv3d, options);
    }
    notes.push("burn's conv3d has no uneven padding, so the timed call first pads with `pad`".into());
    let convolve = move |x: Tensor<5>, weight, bias, unpadded| {
        module::conv3d(x.pad(options.padding, PadMode::Constant(0.0)), weight, bias, unpadded)
    };
    convolution(convolve, suite::ConvOptions { padding: [(0, 0); 3], ..options })
}

pub(crate) fn transposed<const D: usize, const N: usize>(
    convolve: impl Fn(Tensor<D>, Tensor<D>, Option<Tensor<1>>, ConvTransposeOptions<N>) -> Tensor<D> + 'static,
    suite::ConvTransposeOptions { conv, output_padding }: suite::ConvTransposeOptions<N>,
    case: &Case,
    notes: &mut Vec<String>,
) -> Operation<AnyTensor>
where
    Tensor<D>: Ranked,
{
    let both_ends = conv.padding.map(|(begin, end)| begin.min(end));
    let options =
        ConvTransposeOptions::new(conv.stride, both_ends, output_padding, conv.dilation, conv.groups);
    let uneven = (2..).zip(conv.padding).filter(|(_, (begin, end))| begin != end);
    let cuts: Vec<_> = uneven
        .map(|(axis, (begin, end))| (axis, begin.saturating_sub(end), case.output_shape[axis]))
        .collect();
    if !cuts.is_empty() {
        notes.push(format!(
            "burn's {} has no uneven padding, so the timed call cuts the output with `narrow`",
            case.kind
        ));
    }
    operation(move |x, weight, bias| {
        let output = convolve(x, weight, bias, options.clone());
        cuts.iter().fold(output, |output, &(axis, start, len)| output.narrow(axis, start, len))
    })
}

fn operation<T: Ranked>(convolve: impl Fn(T, T, Option<Tensor<1>>) -> T + 'static) -> Operation<AnyTensor> {
    Box::new(move |inputs| {
        let (x, weight, bias) = (inputs.get(0)?, inputs.get(1)?, inputs.optional(2)?);
        Ok(convolve(x.ranked(), weight.ranked(), bias.map(AnyTensor::ranked)).erase())
    })
}
