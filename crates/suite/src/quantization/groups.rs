//! Which elements of a tensor share a scale.

use std::ops::Range;

use crate::QuantConfig;

/// The tensor as `[outer, channels, inner]`. A group is some neighbouring channels.
#[derive(Clone, Debug)]
pub struct Groups {
    outer: usize,
    channels: usize,
    inner: usize,
    channels_per_group: usize,
}

impl Groups {
    pub fn new(config: &QuantConfig, shape: &[usize]) -> Self {
        let size = |axes: &[usize]| axes.iter().product();
        let (outer, channels, inner) = match config.channel_axis() {
            Some(axis) => (size(&shape[..axis]), shape[axis], size(&shape[axis + 1..])),
            None => (1, 1, size(shape)),
        };
        Self { outer, channels, inner, channels_per_group: config.channels_per_group().min(channels) }
    }

    /// The last may be short.
    pub fn count(&self) -> usize {
        self.channels.div_ceil(self.channels_per_group)
    }

    /// The group of each channel.
    pub fn of_channels(&self) -> impl Iterator<Item = usize> {
        (0..self.channels).map(|channel| channel / self.channels_per_group)
    }

    /// The group of a row-major position.
    pub fn of_element(&self, position: usize) -> usize {
        position / self.inner % self.channels / self.channels_per_group
    }

    /// The row-major positions of a group's elements.
    pub fn runs(&self, group: usize) -> impl Iterator<Item = Range<usize>> {
        let first = group * self.channels_per_group;
        let end = (first + self.channels_per_group).min(self.channels);
        let position = |outer, channel| (outer * self.channels + channel) * self.inner;
        (0..self.outer).map(move |outer| position(outer, first)..position(outer, end))
    }
}
