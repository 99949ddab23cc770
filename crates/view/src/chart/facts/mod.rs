//! An opened row and a comparison, as titled lists of labels and values.

mod comparison;
mod row;

pub use self::comparison::{comparison_tables, of_comparison};
pub use self::row::of_row;
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub struct Facts {
    pub title: &'static str,
    pub entries: Vec<(String, String)>,
}

/// Leaves out the values that are missing.
fn facts(title: &'static str, entries: Vec<(&str, Option<String>)>) -> Facts {
    let entries = entries.into_iter().filter_map(|(label, value)| Some((label.into(), value?)));
    Facts { title, entries: entries.collect() }
}

fn number(value: f64) -> String {
    words::significant(value, 4)
}
