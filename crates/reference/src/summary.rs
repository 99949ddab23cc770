//! A few figures that describe a whole output.

use tensormark_protocol::TensorStats;
use tensormark_suite::tensor::HostTensor;

use crate::scan::{blocks, exceeds, read, total};

pub(super) fn tensor_stats(tensor: &HostTensor) -> TensorStats {
    let plain = scaled_stats(tensor, 1.0);
    if plain.rms.is_finite() && plain.mean.is_finite() { plain } else { scaled_stats(tensor, plain.abs_max) }
}

/// Sums in multiples of `unit`, since the squares of f64 values can overflow.
fn scaled_stats(tensor: &HostTensor, unit: f64) -> TensorStats {
    let (mut non_finite, mut sum, mut squares, mut abs_max) = (0, 0.0, 0.0, 0.0_f64);
    let per_unit = unit.recip();
    for block in blocks(0..tensor.len()) {
        let mut values = read(tensor, block);
        if exceeds(&values, abs_max) {
            for value in &mut values {
                if !value.is_finite() {
                    (*value, non_finite) = (0.0, non_finite + 1);
                }
                abs_max = abs_max.max(value.abs());
            }
        }
        sum += total(&values, |value| value * per_unit);
        squares += total(&values, |value| (value * per_unit).powi(2));
    }
    let elements = tensor.len() as u64;
    let count = (elements - non_finite).max(1) as f64;
    let (rms, mean) = ((squares / count).sqrt() * unit, sum / count * unit);
    TensorStats { elements, non_finite, rms, abs_max, mean }
}
