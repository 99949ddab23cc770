//! Samples in; interval and verdict out.

mod gap;
mod looks;
mod own_time;
mod rule;
mod summary;
mod trimmed;

pub use gap::{Gap, Samples, SlowCalls};
pub use looks::{LAST_USUAL_LOOK, LOOKS, counted_blocks};
pub use own_time::{time_reach, times_by_copy};
pub use rule::{CONFIDENCE, Interval, Judgement, Rule, Verdict};
pub use summary::{SampleStatistics, median, quantile};
