//! Optimizer stability: the scenarios, an f64 run of each update rule, and the judgement.
//!
//! It must not know any engine's library, or the report.

mod baseline;
mod driver;
mod judge;
mod rule;
mod scenario;

pub use driver::{Learner, drive};
pub use judge::{Stability, distance_per_step, judge};
pub use rule::ExactLearner;
pub use scenario::loss;
