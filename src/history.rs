//! Runs as the page keeps them, and how often a run in progress is worth copying.

use serde::{Deserialize, Serialize};
use tensormark_report::Report;
use tensormark_view::words;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A line of the history. It is stored apart from the report, so that listing reads no report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub started_at: String,
    pub answer: String,
    pub complete: bool,
    /// The version that worded the answer, once the run had ended. Any other makes it again from the report.
    #[serde(default)]
    pub summarized_by: Option<String>,
}

impl Summary {
    pub fn of(report: &Report, id: String, name: String) -> Self {
        let (started_at, complete) = (report.started_at.clone(), report.complete);
        Self {
            id,
            name,
            started_at,
            answer: words::answer(report),
            complete,
            summarized_by: (!report.running).then(|| VERSION.into()),
        }
    }

    /// From the database. One that is unreadable keeps its place, since its report may be whole.
    pub fn read(id: String, json: &str) -> Self {
        let unreadable = |_| Self { name: "Recovered run".into(), ..Self::default() };
        Self { id, ..serde_json::from_str(json).unwrap_or_else(unreadable) }
    }

    /// Whether it says what the report would.
    pub fn is_current(&self) -> bool {
        self.summarized_by.as_deref() == Some(VERSION)
    }

    /// For an export: letters and digits in any script, and the start time.
    pub fn file_stem(&self) -> String {
        let name: String = self.name.chars().take(60).collect();
        let text = format!("{name} {:.16}", self.started_at.replace('T', " "));
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-").to_lowercase()
    }
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has string keys")
}

/// Spaces out work on a whole report, so that its cost over a run is in proportion to the rows that changed.
#[derive(Debug)]
pub struct Throttle {
    rows_between: usize,
    rows_owed: usize,
}

impl Throttle {
    pub fn every(rows_between: usize) -> Self {
        Self { rows_between, rows_owed: 0 }
    }

    /// The first update is always due.
    pub fn is_due(&mut self, changed_rows: usize) -> bool {
        self.rows_owed = self.rows_owed.saturating_sub(changed_rows.max(1));
        let is_due = self.rows_owed == 0;
        if is_due {
            self.rows_owed = self.rows_between;
        }
        is_due
    }
}
