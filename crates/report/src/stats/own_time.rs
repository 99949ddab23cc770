//! How sure one contender's own time is. It describes; no verdict rests on it.

use std::collections::BTreeMap;

use super::{Samples, median};

/// Neighbouring blocks meet the same spell of the machine, so they count as one.
const STRETCHES: usize = 5;
/// Student's t at 99% for one to four degrees of freedom.
const T: [f64; STRETCHES - 1] = [63.657, 9.925, 5.841, 4.604];

/// How far the log of its time may be off, at 99%.
pub fn time_reach(samples: Samples) -> f64 {
    let blocks = samples.typical_ns;
    let count = blocks.len().min(STRETCHES);
    if count < 2 {
        return f64::INFINITY;
    }
    let stretch = |at: usize| &blocks[at * blocks.len() / count..(at + 1) * blocks.len() / count];
    let logs: Vec<_> = (0..count).map(|at| median(stretch(at).iter().copied()).ln()).collect();
    let mean = logs.iter().sum::<f64>() / count as f64;
    let variance = logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / (count - 1) as f64;
    let between_copies = times_by_copy(samples).map_or(0.0, |[least, most]| (most / least).ln());
    (T[count - 2] * (variance / count as f64).sqrt()).max(between_copies)
}

/// The median of its fastest compiled copy and of its slowest, among those with several blocks.
pub fn times_by_copy(samples: Samples) -> Option<[f64; 2]> {
    const LEAST_BLOCKS: usize = 4;
    let mut by_copy = BTreeMap::<_, Vec<_>>::new();
    for (block, &ns) in samples.typical_ns.iter().enumerate() {
        by_copy.entry(samples.copy(block)).or_default().push(ns);
    }
    let medians = by_copy.into_values().filter(|times| times.len() >= LEAST_BLOCKS).map(median);
    medians.map(|ns| [ns; 2]).reduce(|[least, most], [ns, _]| [least.min(ns), most.max(ns)])
}
