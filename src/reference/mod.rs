//! The right answer in f64, and how far from it is too far.

mod finding;

pub use finding::{Accuracy, Answer, Checked, Finding, Question, TensorStats, WorstElement};
