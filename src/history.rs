//! Runs as the page keeps them, and how often a run in progress is worth copying.

use serde::{Deserialize, Serialize};
use tensormark_report::{CaseReport, Report};
use tensormark_run::Progress;
use tensormark_suite::{Format, Problem};
use tensormark_view::words;

/// A line of the history. It is stored apart from the report, so that listing reads no report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub started_at: String,
    pub answer: String,
    pub complete: bool,
}

impl Summary {
    pub fn of(report: &Report, id: String, name: String) -> Self {
        let (started_at, complete) = (report.started_at.clone(), report.complete);
        Self { id, name, started_at, answer: words::answer(report), complete }
    }

    /// For an export: letters and digits in any script, and the start time.
    pub fn file_stem(&self) -> String {
        let name: String = self.name.chars().take(60).collect();
        let text = format!("{name} {:.16}", self.started_at.replace('T', " "));
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-").to_lowercase()
    }
}

/// What an update changed, as JSON by its place: the cases come first, and then the stability trials.
pub fn changed_rows(report: &Report, progress: &Progress) -> Vec<(usize, String)> {
    let cases = progress.changed.iter().map(|&index| (index, json(&report.cases[index])));
    let trials = progress.changed_trials.iter();
    cases.chain(trials.map(|&index| (report.cases.len() + index, json(&report.stability[index])))).collect()
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has string keys")
}

/// The report last saved whole, with the [`changed_rows`] that were saved after it.
pub fn restore(snapshot: &str, later_rows: &[(usize, String)]) -> Result<Report, Problem> {
    let mut report = Report::parse(snapshot)?;
    for (place, json) in later_rows {
        let foreign = || Problem::new(format!("cases[{place}]"), "does not belong to this run");
        if let Some(trial) = place.checked_sub(report.cases.len()) {
            *report.stability.get_mut(trial).ok_or_else(foreign)? = Format::Json.read(json)?;
            continue;
        }
        let later: CaseReport = Format::Json.read(json)?;
        if later.results.len() != report.cases[*place].results.len() {
            return Err(foreign());
        }
        report.cases[*place] = later;
    }
    if !report.complete {
        report.finish();
    }
    Ok(report)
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
