//! Leptos components, which only draw.

pub mod charts;
pub mod results;
