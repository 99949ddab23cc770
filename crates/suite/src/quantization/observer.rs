//! Observers: what range of the data the codes should cover. All take finite values, in linear time.

use crate::{ObserverType, QuantConfig};

const BATCHES: usize = 16;
const LEAST_BATCH: usize = 64;
const BINS: usize = 256;
/// The 0.01th to the 99.99th percentile are kept.
const PERCENTILE_TAIL: f64 = 1e-4;

/// The lowest and highest value to cover. May reorder `values`.
pub fn range(config: &QuantConfig, values: &mut [f64]) -> (f64, f64) {
    if values.is_empty() {
        return (0.0, 0.0);
    }
    match config.observer_type {
        ObserverType::Histogram => histogram_range(values),
        ObserverType::Percentile => {
            (quantile(values, PERCENTILE_TAIL), quantile(values, 1.0 - PERCENTILE_TAIL))
        }
        _ => (tracked(config, values, lowest), tracked(config, values, highest)),
    }
}

/// The mean of the absolute values, which is all that binary and ternary codes need.
pub fn magnitude(config: &QuantConfig, values: &[f64]) -> f64 {
    tracked(config, values, |batch| mean_magnitude(batch.iter()))
}

pub fn mean_magnitude<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value.abs(), count + 1));
    sum / count.max(1) as f64
}

/// A statistic of all the values, or its moving average as they arrive in batches.
fn tracked(config: &QuantConfig, values: &[f64], statistic: impl Fn(&[f64]) -> f64) -> f64 {
    if config.observer_type != ObserverType::MovingAverage {
        return statistic(values);
    }
    let weight = config.averaging_constant;
    let batches = values.chunks(values.len().div_ceil(BATCHES).max(LEAST_BATCH));
    batches.map(statistic).reduce(|average, new| average * (1.0 - weight) + new * weight).unwrap_or(0.0)
}

fn lowest(values: &[f64]) -> f64 {
    values.iter().fold(f64::INFINITY, |low, &value| if value < low { value } else { low })
}

fn highest(values: &[f64]) -> f64 {
    values.iter().fold(f64::NEG_INFINITY, |high, &value| if value > high { value } else { high })
}

/// Drops whole bins from each end, while they hold no more than a small share of the values.
fn histogram_range(values: &[f64]) -> (f64, f64) {
    let (low, high) = (lowest(values), highest(values));
    let width = high / BINS as f64 - low / BINS as f64;
    let mut counts = [0; BINS];
    for value in values {
        counts[(((value - low) / width) as usize).min(BINS - 1)] += 1;
    }
    let tail = match values.len() {
        count @ ..=1_000 => count / 100,
        count @ ..=10_000 => count / 200,
        count => count / 1_000,
    };
    let dropped = |counts: &[usize]| {
        let totals = counts.iter().scan(0, |total, count| {
            *total += count;
            Some(*total)
        });
        totals.take_while(|&total| total <= tail).count() as f64 * width
    };
    let low = low + dropped(&counts);
    counts.reverse();
    (low, high - dropped(&counts))
}

/// Interpolates between the two nearest ranks.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    let rank = share * (values.len() - 1) as f64;
    let (_, &mut below, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    if above.is_empty() { below } else { below * (1.0 - rank.fract()) + lowest(above) * rank.fract() }
}
