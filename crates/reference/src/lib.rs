//! The right answer in f64, and how far from it is too far. docs/checking.md explains the method.
//!
//! It must not know any engine's library: no engine is ever the reference.

mod accuracy;
mod check;
mod formula;
mod judge;
mod operand;
mod quantize;
mod scan;
mod summary;
mod tolerance;

pub use check::check;
