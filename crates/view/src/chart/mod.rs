//! What the results page shows, as plain data: each chart is a pure function from a report and a
//! width to a list of marks. Nothing here touches the DOM, and no report may make it panic.

pub mod facts;
pub mod forest;
mod label_box;
pub mod listing;
mod marks;
mod plot;
mod rows;
pub mod samples;
mod scale;
pub mod side_by_side;
pub mod stability;
mod svg;
pub mod sweep;
mod text;
pub mod totals;
pub mod trade_off;

pub use marks::{Anchor, Chart, Ink, Mark, Point, Shape, Spot, Stroke, Style};
pub use scale::Scale;
