//! Leptos components, which only draw.

pub mod charts;
mod editor;
mod history;
pub mod results;
mod shell;
mod shown;
mod state;
mod tools;
mod widgets;

pub use shell::shell;
