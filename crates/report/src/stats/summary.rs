//! Descriptive statistics, in the exact forms that candle-graph uses.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleStatistics {
    /// In run order.
    pub samples_ns: Vec<u64>,
    pub median_ns: f64,
    pub p95_ns: f64,
    /// The median distance from the median, unscaled.
    pub mad_ns: f64,
}

impl SampleStatistics {
    pub fn of(samples_ns: &[u64]) -> Self {
        let samples = || samples_ns.iter().map(|&ns| ns as f64);
        let median_ns = median(samples());
        Self {
            samples_ns: samples_ns.to_vec(),
            median_ns,
            p95_ns: quantile(samples(), 0.95),
            mad_ns: median(samples().map(|ns| (ns - median_ns.round()).abs())),
        }
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// Interpolates between neighbours. Zero for no values.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let position = share * last as f64;
    let weight = position - position.floor();
    sorted[position.floor() as usize] * (1.0 - weight) + sorted[position.ceil() as usize] * weight
}
