//! Searching for wrong answers with random small cases. Nothing is timed.
//!
//! It must not know the browser, or any engine's library.

mod bug_report;
mod cases;
mod cause;
mod choices;
mod engine_pool;
mod findings;
mod inputs;
mod search;
mod shrink;

pub use bug_report::bug_report;
pub use cases::{RandomCase, random_cases};
pub use findings::{HuntFinding, HuntReport};
pub use search::{HuntOptions, hunt};
