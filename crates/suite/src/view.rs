//! Views: other ways to read stored values, without copying them.

use serde::{Deserialize, Serialize};

use crate::{Dims, shape_label};

/// One view step as written. Axes may count from the end, as in PyTorch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ViewSpec {
    /// The two axes to swap.
    Transpose(Vec<i64>),
    /// Axis, start and length.
    Narrow(Vec<i64>),
    /// The shape to repeat axes of size 1 up to.
    Broadcast(Dims),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum View {
    Transpose(usize, usize),
    Narrow {
        axis: usize,
        start: usize,
        length: usize,
    },
    /// May add leading axes.
    Broadcast(Vec<usize>),
}

/// Element `index` of a view is stored at `offset + Σ index[axis] * strides[axis]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub shape: Vec<usize>,
    pub strides: Vec<usize>,
    pub offset: usize,
}

impl Layout {
    pub fn contiguous(shape: &[usize]) -> Self {
        let strides = (1..=shape.len()).map(|next| shape[next..].iter().product()).collect();
        Self { shape: shape.to_vec(), strides, offset: 0 }
    }

    pub fn viewed(mut self, step: &View) -> Self {
        match *step {
            View::Transpose(a, b) => {
                self.shape.swap(a, b);
                self.strides.swap(a, b);
            }
            View::Narrow { axis, start, length } => {
                self.offset += start * self.strides[axis];
                self.shape[axis] = length;
            }
            View::Broadcast(ref shape) => {
                let kept = self.shape.iter().zip(&self.strides);
                let kept = kept.map(|(&size, &stride)| if size == 1 { 0 } else { stride });
                let added = std::iter::repeat_n(0, shape.len() - self.shape.len());
                self.strides = added.chain(kept).collect();
                self.shape = shape.clone();
            }
        }
        self
    }
}

/// An axis of a tensor of this rank, where -1 is the last.
pub(super) fn resolve_axis(axis: i64, rank: usize) -> Result<usize, String> {
    let count = rank as i64;
    if (-count..count).contains(&axis) {
        Ok(axis.rem_euclid(count) as usize)
    } else {
        Err(format!("axis {axis} is out of range for a tensor of rank {rank}"))
    }
}

impl ViewSpec {
    pub(super) fn resolve(&self, shape: &[usize], binding: Option<(&str, u64)>) -> Result<View, String> {
        let rank = shape.len();
        match self {
            Self::Transpose(numbers) => match numbers[..] {
                [a, b] => Ok(View::Transpose(resolve_axis(a, rank)?, resolve_axis(b, rank)?)),
                _ => Err("transpose takes two axes".into()),
            },
            Self::Narrow(numbers) => {
                let [axis, start, length] = numbers[..] else {
                    return Err("narrow takes [axis, start, length]".into());
                };
                let axis = resolve_axis(axis, rank)?;
                let size = shape[axis];
                if start < 0 || length < 1 || start.saturating_add(length) > size as i64 {
                    return Err(format!(
                        "start {start} and length {length} are not a range within axis {axis}, of size {size}"
                    ));
                }
                Ok(View::Narrow { axis, start: start as usize, length: length as usize })
            }
            Self::Broadcast(dims) => {
                let target = dims.resolve(binding)?;
                let mut pairs = shape.iter().rev().zip(target.iter().rev());
                if target.len() >= rank && pairs.all(|(from, to)| from == to || *from == 1) {
                    Ok(View::Broadcast(target))
                } else {
                    Err(format!("{} does not broadcast to {}", shape_label(shape), shape_label(&target)))
                }
            }
        }
    }
}

impl View {
    pub fn to_spec(&self) -> ViewSpec {
        let signed = |numbers: &[usize]| numbers.iter().map(|&number| number as i64).collect();
        match *self {
            Self::Transpose(a, b) => ViewSpec::Transpose(signed(&[a, b])),
            Self::Narrow { axis, start, length } => ViewSpec::Narrow(signed(&[axis, start, length])),
            Self::Broadcast(ref shape) => ViewSpec::Broadcast(shape[..].into()),
        }
    }
}
