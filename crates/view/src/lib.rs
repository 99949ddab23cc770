//! What users read and edit, as plain data: words, tables, exports, charts and the suite's form.
//!
//! It must not know the DOM, a terminal or how a run is scheduled.

pub mod calibrate;
pub mod chart;
pub mod editor;
pub mod export;
pub mod table;
pub mod words;
