//! A few figures that describe a whole output.

use super::TensorStats;
use crate::tensor::HostTensor;

pub(super) fn tensor_stats(tensor: &HostTensor) -> TensorStats {
    let plain = scaled_stats(tensor, 1.0);
    if plain.rms.is_finite() && plain.mean.is_finite() { plain } else { scaled_stats(tensor, plain.abs_max) }
}

/// Sums in multiples of `unit`, since the squares of f64 values can overflow.
fn scaled_stats(tensor: &HostTensor, unit: f64) -> TensorStats {
    let (mut finite, mut sum, mut squares, mut abs_max) = (0_u64, 0.0, 0.0, 0.0);
    let per_unit = unit.recip();
    for value in tensor.values().filter(|value| value.is_finite()) {
        let scaled = value * per_unit;
        finite += 1;
        sum += scaled;
        squares += scaled * scaled;
        if value.abs() > abs_max {
            abs_max = value.abs();
        }
    }
    let (elements, count) = (tensor.len() as u64, finite.max(1) as f64);
    let (rms, mean) = ((squares / count).sqrt() * unit, sum / count * unit);
    TensorStats { elements, non_finite: elements - finite, rms, abs_max, mean }
}
