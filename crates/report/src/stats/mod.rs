//! Samples in; interval and verdict out.

mod rule;
mod summary;
mod trimmed;

pub use rule::{CONFIDENCE, Interval, Judgement, LOOKS, Rule, Verdict};
pub use summary::{SampleStatistics, median, quantile};
