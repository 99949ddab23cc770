//! The browser as a lab.

pub mod files;
