//! Leptos components, which only draw.

pub mod charts;
mod editor;
mod history;
mod messages;
pub mod results;
mod runner;
mod shell;
mod shown;
mod state;
mod tools;
mod widgets;

pub use runner::connect;
pub use shell::shell;
