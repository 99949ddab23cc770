//! The untimed half of a `quantize` case: from the data to its scales and zero points.
//!
//! Every engine and the checker get the same parameters from here. They come from the unrounded
//! input, so contenders differ only in how they hold and apply them.

mod groups;
mod observer;

pub use groups::Groups;

use crate::{Case, DType, Layout, QuantConfig, QuantScheme};

/// The Ternary Weight Networks rule: values within this share of the mean magnitude become 0.
const TERNARY_THRESHOLD: f64 = 0.7;

/// Code `q` stands for `(q - zero_point) * scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    pub scale: f64,
    pub zero_point: f64,
    /// The width of the inputs that share a code. The scale, except for ternary codes.
    pub step: f64,
}

impl Parameters {
    /// One per group of `values`, which are row-major. Non-finite values do not count.
    pub fn observe(config: &QuantConfig, groups: &Groups, values: &[f64]) -> Vec<Self> {
        let mut members = Vec::new();
        let observe = |group| {
            members.clear();
            groups.runs(group).for_each(|run| members.extend_from_slice(&values[run]));
            members.retain(|value| value.is_finite());
            Self::of_group(config, &mut members)
        };
        (0..groups.count()).map(observe).collect()
    }

    fn of_group(config: &QuantConfig, values: &mut [f64]) -> Self {
        let usable = |scale: f64| if scale > 0.0 { scale.max(config.eps) } else { config.eps.max(1.0) };
        if config.scheme.keeps_only_signs() {
            let magnitude = observer::magnitude(config, values);
            let threshold = TERNARY_THRESHOLD * magnitude;
            let scale = match config.scheme {
                QuantScheme::Ternary => {
                    observer::mean_magnitude(values.iter().filter(|value| value.abs() > threshold))
                }
                _ => magnitude,
            };
            return Self { scale: scale.max(config.eps), zero_point: 0.0, step: 2.0 * threshold };
        }

        // Zero must have a code of its own, or no zero point would be in range.
        let (low, high) = observer::range(config, values);
        let (low, high, codes) = (low.min(0.0), high.max(0.0), config.codes());
        let (scale, zero_point) = if config.scheme.is_symmetric() {
            (usable(high.max(-low) / (codes.max - codes.middle()) as f64), codes.middle() as f64)
        } else {
            let steps = codes.steps() as f64;
            let scale = usable(high / steps - low / steps);
            (scale, (codes.min as f64 - low / scale).round().clamp(codes.min as f64, codes.max as f64))
        };
        Self { scale, zero_point, step: scale }
    }

    /// As an engine that computes in `dtype` holds them.
    pub fn held_in(self, dtype: DType) -> Self {
        let (least, most) = scale_limits(dtype);
        let held = |value: f64| dtype.round(value.clamp(least, most));
        Self { scale: held(self.scale), step: held(self.step), ..self }
    }
}

/// A scale and its reciprocal must both be normal numbers, since engines may divide by either.
pub fn scale_limits(dtype: DType) -> (f64, f64) {
    let least = match dtype {
        DType::F64 => f64::MIN_POSITIVE,
        DType::F32 | DType::Bf16 => f32::MIN_POSITIVE.into(),
        DType::F16 => half::f16::MIN_POSITIVE.into(),
    };
    (least, 1.0 / least)
}

/// The unrounded input of a case, row-major as the operation sees it.
pub fn input_values(case: &Case, seed: u64) -> Vec<f64> {
    let (input, stored) = (&case.inputs[0], case.stored_values(seed, 0, |value| value));
    if input.view.is_empty() {
        return stored;
    }
    let Layout { shape, strides, offset } = input.layout();
    let positions = shape.iter().zip(strides).fold(vec![offset], |starts, (&size, stride)| {
        starts.iter().flat_map(|start| (0..size).map(move |index| start + index * stride)).collect()
    });
    positions.into_iter().map(|position| stored[position]).collect()
}
