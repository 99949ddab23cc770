//! Stand-ins that the other crates' tests share: a scripted browser, and plain kernels.
//!
//! The kernels must not know the reference, since they test it. Nothing that ships depends on this crate.

pub mod kernels;
pub mod reports;
pub mod scripted_host;

use tensormark_suite::{Format, Plan};

pub fn plan(text: &str) -> Plan {
    Plan::parse(text, Format::Toml).unwrap_or_else(|problems| panic!("{problems}\n{text}"))
}

/// The field of the suite's first problem.
pub fn refused_field(text: &str) -> String {
    Plan::parse(text, Format::Toml).expect_err(text).0.remove(0).field
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
