//! The right answer in f64, and how far from it is too far. docs/checking.md explains the method.

mod accuracy;
mod check;
mod finding;
mod formula;
mod judge;
mod operand;
mod quantize;
mod sample;
mod scan;
mod summary;
mod tolerance;

pub use check::check;
pub use finding::{Accuracy, Answer, Checked, Finding, Question, TensorStats, WorstElement};
