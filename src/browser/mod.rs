//! The browser as a lab.
