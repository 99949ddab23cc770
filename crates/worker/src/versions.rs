//! How many versions of a first input to take turns among.
//!
//! A processor learns the branches of a small input by heart, which makes candle's `relu` eleven times
//! quicker than it is on new data. Users' calls get new data each time, and keep their weights.

use tensormark_suite::{Case, Fill};

/// Twice as many as a processor has been seen to learn.
const VALUES: usize = 1 << 17;
/// The bookkeeping of more tensors would itself fall out of the caches.
const MOST_VERSIONS: usize = 256;

/// With the case's own. Values that a suite spells out are timed as they are.
pub fn version_count(case: &Case) -> usize {
    let first = &case.inputs[0];
    let is_random = first.values.is_empty() && matches!(first.fill, Fill::Uniform | Fill::Normal);
    if is_random { (VALUES / first.stored_len().max(1)).clamp(1, MOST_VERSIONS) } else { 1 }
}
