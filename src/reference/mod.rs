//! The right answer in f64, and how far from it is too far.

mod accuracy;
mod finding;
mod summary;

pub use finding::{Accuracy, Answer, Checked, Finding, Question, TensorStats, WorstElement};
