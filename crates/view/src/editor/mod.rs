//! The suite editor, without its drawing.
//!
//! The form reads and edits the text in place, so the two cannot disagree, comments survive, and what
//! does not parse yet is kept as a string. All else that a draft holds is what the form has set aside.

mod comments;
mod control;
mod document;
mod draft;
mod fields;
mod form;
mod layout;
mod outline;
pub mod path;
mod set_aside;
mod undo;

pub use control::Control;
pub use draft::{Draft, Edit};
pub use fields::{Field, Kind, Table};
pub use form::{Action, Node};
pub use outline::Outline;
pub use undo::{Typing, Undo};
