//! The suite editor, without its drawing.
//!
//! The text is the only state. The form reads and edits that text in place, so the two cannot
//! disagree, comments survive, and what does not parse yet is kept as a string.

mod control;
mod document;
mod draft;
mod fields;
mod form;
mod outline;
pub mod path;
mod undo;

pub use control::Control;
pub use draft::{Draft, Edit};
pub use fields::{Field, Kind, Table};
pub use form::{Action, Node};
pub use outline::Outline;
pub use undo::{Typing, Undo};
