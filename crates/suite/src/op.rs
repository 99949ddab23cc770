//! The operations. Each means what it means in PyTorch.

use serde::{Deserialize, Serialize};

use crate::keyword::keywords;
use crate::{ConvGeometry, ConvOptions, ConvTransposeOptions, DType, PoolOptions, QuantConfig};

keywords! {
    #[derive(Default)]
    pub enum OpKind {
        #[default]
        Matmul = "matmul",
        Linear = "linear",
        Conv1d = "conv1d",
        Conv2d = "conv2d",
        Conv3d = "conv3d",
        ConvTranspose1d = "conv_transpose1d",
        ConvTranspose2d = "conv_transpose2d",
        ConvTranspose3d = "conv_transpose3d",
        MaxPool2d = "max_pool2d",
        AvgPool2d = "avg_pool2d",
        Softmax = "softmax",
        Sum = "sum",
        Mean = "mean",
        LayerNorm = "layer_norm",
        RmsNorm = "rms_norm",
        Add = "add",
        Mul = "mul",
        Relu = "relu",
        Gelu = "gelu",
        Silu = "silu",
        Attention = "attention",
        Cast = "cast",
        Quantize = "quantize",
    }
}

/// What an operation takes. Validation and the form both follow it.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// In ONNX's order.
    pub inputs: &'static [&'static str],
    /// How many of the inputs must be given.
    pub required: usize,
    /// The keys of a case that apply.
    pub options: &'static [&'static str],
}

impl OpKind {
    pub fn signature(self) -> Signature {
        const WEIGHTED: &[&str] = &["x", "weight", "bias"];
        let (inputs, required, options): (&[&str], usize, &[&str]) = match self {
            Self::Matmul | Self::Add | Self::Mul => (&["a", "b"], 2, &[]),
            Self::Linear => (WEIGHTED, 2, &[]),
            Self::Conv1d | Self::Conv2d | Self::Conv3d => {
                (WEIGHTED, 2, &["stride", "padding", "dilation", "groups"])
            }
            Self::ConvTranspose1d | Self::ConvTranspose2d | Self::ConvTranspose3d => {
                (WEIGHTED, 2, &["stride", "padding", "dilation", "groups", "output_padding"])
            }
            Self::MaxPool2d | Self::AvgPool2d => (&["x"], 1, &["kernel", "stride", "padding"]),
            Self::Softmax | Self::Sum | Self::Mean => (&["x"], 1, &["axis"]),
            Self::LayerNorm => (WEIGHTED, 1, &["eps"]),
            Self::RmsNorm => (&["x", "weight"], 1, &["eps"]),
            Self::Relu | Self::Gelu | Self::Silu => (&["x"], 1, &[]),
            Self::Attention => (&["q", "k", "v"], 3, &["causal", "flash"]),
            Self::Cast => (&["x"], 1, &["to"]),
            Self::Quantize => (&["x"], 1, &["config"]),
        };
        Signature { inputs, required, options }
    }
}

/// An operation with its validated options. Axes count from the front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Matmul,
    /// A dense layer. Its weight is `[out, in]`.
    Linear,
    Conv1d(ConvOptions<1>),
    Conv2d(ConvOptions<2>),
    Conv3d(ConvOptions<3>),
    ConvTranspose1d(ConvTransposeOptions<1>),
    ConvTranspose2d(ConvTransposeOptions<2>),
    ConvTranspose3d(ConvTransposeOptions<3>),
    MaxPool2d(PoolOptions),
    /// Padding counts towards the average.
    AvgPool2d(PoolOptions),
    Softmax {
        axis: usize,
    },
    /// Drops the axis.
    Sum {
        axis: usize,
    },
    /// Drops the axis.
    Mean {
        axis: usize,
    },
    LayerNorm {
        eps: f64,
    },
    RmsNorm {
        eps: f64,
    },
    Add,
    Mul,
    Relu,
    /// The exact form, with erf.
    Gelu,
    Silu,
    /// With `causal`, query `i` sees keys 0 to `i`.
    Attention {
        causal: bool,
        /// Picks candle's `flash_attn`. The right answer is the same.
        flash: bool,
    },
    Cast {
        to: DType,
    },
    /// The output holds the integer codes.
    Quantize(QuantConfig),
}

impl Op {
    pub fn conv_geometry(&self) -> Option<ConvGeometry> {
        match self {
            Self::Conv1d(options) => Some(options.geometry()),
            Self::Conv2d(options) => Some(options.geometry()),
            Self::Conv3d(options) => Some(options.geometry()),
            Self::ConvTranspose1d(options) => Some(options.geometry()),
            Self::ConvTranspose2d(options) => Some(options.geometry()),
            Self::ConvTranspose3d(options) => Some(options.geometry()),
            _ => None,
        }
    }
}
