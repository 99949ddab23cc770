//! The sliding window of a convolution or pooling node, with `auto_pad` made explicit.

use tensormark_suite::limits;

use super::node::Node;
use super::tensor::{MISFIT, MISMATCH, Tensor};

/// Each list but `output` has one entry per spatial axis.
#[derive(Default)]
pub struct Window {
    pub kernel: Vec<usize>,
    pub stride: Vec<usize>,
    pub dilation: Vec<usize>,
    pub padding: Vec<(usize, usize)>,
    pub output_padding: Vec<usize>,
    /// Whether `ceil_mode` adds a window that hangs over the end.
    pub overhangs: bool,
    pub output: Tensor,
}

impl Window {
    pub fn of(node: &Node) -> Result<Self, String> {
        let x = node.input(0)?.sizes();
        let [batch, channels, ref sizes @ ..] = x[..] else { return Err(MISFIT.into()) };
        let (axes, transposed) = (sizes.len(), node.op == "ConvTranspose");
        // Bounded, so that the arithmetic below cannot overflow.
        let checked = |list: Vec<i64>, len: usize, least: i64| {
            let in_range = list.iter().all(|value| (least..=limits::OPTION_VALUE as i64).contains(value));
            if list.len() == len && in_range { Ok(list) } else { Err(MISFIT) }
        };
        let option = |name: &str, len: usize, default: i64| {
            checked(node.ints(name).map_or(vec![default; len], <[i64]>::to_vec), len, default)
        };
        let (channels, kernel) = if node.op.ends_with("Pool") {
            (channels, node.ints("kernel_shape").ok_or(MISFIT)?.to_vec())
        } else {
            let weight = node.operands()?[1].sizes();
            let [first, second, ref kernel @ ..] = weight[..] else { return Err(MISFIT.into()) };
            let groups = node.int("group").unwrap_or(1);
            if channels != if transposed { first } else { second.saturating_mul(groups) }
                && !node.flag("channels_last")
            {
                return Err(MISMATCH.into());
            }
            (if transposed { second.saturating_mul(groups) } else { first }, kernel.to_vec())
        };
        let (kernel, pads) = (checked(kernel, axes, 1)?, option("pads", 2 * axes, 0)?);
        let (strides, dilations) = (option("strides", axes, 1)?, option("dilations", axes, 1)?);
        let output_padding = option("output_padding", axes, 0)?;
        let wanted = node.ints("output_shape").map(|all| all[all.len().saturating_sub(axes)..].to_vec());
        let wanted = wanted.map(|wanted| checked(wanted, axes, 1)).transpose()?;
        let auto_pad = node.text("auto_pad").unwrap_or_default();

        let (mut window, mut output) = (Self::default(), vec![batch, channels]);
        for (axis, &size) in sizes.iter().enumerate() {
            let (stride, extent) = (strides[axis], dilations[axis] * (kernel[axis] - 1) + 1);
            let mut extra = output_padding[axis];
            let unpadded = (size - 1) * stride + extent;
            let total = match (&wanted, auto_pad.starts_with("SAME"), transposed) {
                (Some(wanted), _, true) => Some(unpadded + extra - wanted[axis]),
                (_, true, true) => Some(unpadded + extra - size * stride),
                (_, true, false) => Some((extent - 1 - (size - 1).rem_euclid(stride)).max(0)),
                _ => None,
            };
            let (begin, end) = match total {
                Some(total @ ..0) => {
                    extra -= total;
                    (0, 0)
                }
                Some(total) if auto_pad == "SAME_UPPER" => (total / 2, total - total / 2),
                Some(total) => (total - total / 2, total / 2),
                None if auto_pad == "VALID" => (0, 0),
                None => (pads[axis], pads[axes + axis]),
            };
            let room = size + begin + end - extent;
            if room < 0 && !transposed && !node.op.ends_with("Pool") && !node.flag("channels_last") {
                return Err(MISMATCH.into());
            }
            let windows = room.div_euclid(stride) + 1;
            let overhangs = node.flag("ceil_mode") && room % stride != 0 && windows * stride < size + begin;
            output.push(if transposed {
                unpadded + extra - begin - end
            } else {
                windows + i64::from(overhangs)
            });
            window.overhangs |= overhangs;
            window.kernel.push(kernel[axis] as usize);
            window.stride.push(stride as usize);
            window.dilation.push(dilations[axis] as usize);
            window.padding.push((begin as usize, end as usize));
            window.output_padding.push(extra as usize);
        }
        Ok(Self { output: Tensor::new(&output)?, ..window })
    }
}
