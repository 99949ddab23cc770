//! The geometry of operations that slide a window: convolutions and pooling.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The options of a convolution over `N` spatial axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(bound(
    serialize = "[usize; N]: Serialize, [(usize, usize); N]: Serialize",
    deserialize = "[usize; N]: DeserializeOwned, [(usize, usize); N]: DeserializeOwned"
))]
pub struct ConvOptions<const N: usize> {
    pub stride: [usize; N],
    /// Zeros at the beginning and at the end of each axis.
    pub padding: [(usize, usize); N],
    pub dilation: [usize; N],
    pub groups: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(bound(
    serialize = "[usize; N]: Serialize, ConvOptions<N>: Serialize",
    deserialize = "[usize; N]: DeserializeOwned, ConvOptions<N>: DeserializeOwned"
))]
pub struct ConvTransposeOptions<const N: usize> {
    pub conv: ConvOptions<N>,
    pub output_padding: [usize; N],
}

/// Per axis: height, then width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PoolOptions {
    pub kernel: [usize; 2],
    pub stride: [usize; 2],
    pub padding: [usize; 2],
}

/// Any convolution's options, for code that treats every rank and both directions alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConvGeometry {
    pub axes: Vec<ConvAxis>,
    pub groups: usize,
    pub transposed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConvAxis {
    pub stride: usize,
    pub padding: (usize, usize),
    pub dilation: usize,
    /// Zero unless transposed.
    pub output_padding: usize,
}

impl<const N: usize> ConvOptions<N> {
    pub fn geometry(&self) -> ConvGeometry {
        let axis = |i| ConvAxis {
            stride: self.stride[i],
            padding: self.padding[i],
            dilation: self.dilation[i],
            output_padding: 0,
        };
        ConvGeometry { axes: (0..N).map(axis).collect(), groups: self.groups, transposed: false }
    }
}

impl<const N: usize> ConvTransposeOptions<N> {
    pub fn geometry(&self) -> ConvGeometry {
        let mut geometry = ConvGeometry { transposed: true, ..self.conv.geometry() };
        for (axis, output_padding) in geometry.axes.iter_mut().zip(self.output_padding) {
            axis.output_padding = output_padding;
        }
        geometry
    }
}
