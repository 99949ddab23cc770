//! A report as the reader has chosen to see it.

use crate::table::Rows;
use std::sync::Arc;

use tensormark_report::stats::{Interval, Verdict};
use tensormark_report::{Report, Status};
use tensormark_suite::CaseSpec;

use super::Style;
use super::listing::RowId;
use crate::table::Row;

#[derive(Clone, Debug)]
pub struct Shown {
    /// With the chosen baseline first.
    pub report: Arc<Report>,
    pub running: bool,
    /// Its place in the suite as run.
    baseline: usize,
}

/// Reports are large and never change in place, so only the same one counts as equal.
impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.report, &other.report) && self.running == other.running
    }
}

impl Shown {
    /// A baseline that the report lacks means its own.
    pub fn new(report: Arc<Report>, baseline: usize, running: bool) -> Self {
        match (1..report.suite.contenders.len()).contains(&baseline) {
            true => Self { report: Arc::new(report.rebased(baseline)), running, baseline },
            false => Self { report, running, baseline: 0 },
        }
    }

    /// A contender's place in the suite as run, which no choice of baseline changes.
    pub fn place_as_run(&self, contender: usize) -> usize {
        match contender {
            0 => self.baseline,
            _ if contender <= self.baseline => contender - 1,
            _ => contender,
        }
    }

    pub fn style(&self, contender: usize) -> Style {
        Style::series(self.place_as_run(contender))
    }

    pub fn id(&self, case: usize, contender: usize) -> RowId {
        RowId { case, place_as_run: self.place_as_run(contender) }
    }

    /// None if the id is from another report.
    pub fn row(&self, id: RowId) -> Option<Row<'_>> {
        let case = self.report.cases.get(id.case)?;
        case.rows().find(|row| self.place_as_run(row.contender) == id.place_as_run)
    }

    /// A verdict's or a status's name, as it reads now.
    pub fn word<'a>(&self, word: &'a str) -> &'a str {
        match self.running {
            true if word == Status::Cancelled.name() => "waiting",
            true if word == Verdict::Undecided.name() => "still measuring",
            _ => word,
        }
    }

    pub fn outcome(&self, row: Row) -> String {
        let status = row.result().status;
        self.word(&if status == Status::Ok { row.outcome() } else { status.name().into() }).into()
    }

    /// Without the message of a failure, which the table shows, or of a row that is only waiting.
    pub fn remarks(&self, row: Row) -> Vec<String> {
        let result = row.result();
        let hidden = result.status.is_failure() || (self.running && result.status == Status::Cancelled);
        row.remarks().into_iter().filter(|it| !hidden || Some(it) != result.message.as_ref()).collect()
    }

    /// A legend's entries for the contenders that `is_drawn` picks.
    pub(super) fn keys(&self, is_drawn: &dyn Fn(usize) -> bool) -> Vec<(Option<Style>, String)> {
        let names = self.report.contenders().into_iter().enumerate();
        names
            .filter(|&(index, _)| is_drawn(index))
            .map(|(index, name)| (Some(self.style(index)), name))
            .collect()
    }
}

/// The median time with its bounds. Charts take times from here alone, so that no wrong result has one.
pub(super) fn time_ns(row: Row) -> Option<Interval> {
    let result = row.result();
    let estimate =
        result.median_ns.filter(|&ns| result.status == Status::Ok && ns > 0.0 && ns.is_finite())?;
    let bounds = result.time_ns?;
    Some(Interval { estimate, lower: bounds.lower.min(estimate), upper: bounds.upper.max(estimate) })
}

/// None unless this result and the baseline's are both ok.
pub(super) fn ratio(row: Row) -> Option<(Verdict, Interval)> {
    let both_ok = [0, row.contender].iter().all(|&index| row.case.results[index].status == Status::Ok);
    row.result().verdict.zip(row.result().ratio).filter(|_| both_ok)
}

/// Equal for cases that do the same work, whatever they are called and however often they count.
pub(super) fn identity(case: &CaseSpec) -> String {
    serde_json::to_string(&CaseSpec { name: None, count: None, ..case.clone() }).unwrap_or_default()
}

/// The indices that share each key, in order of first appearance.
pub(super) fn groups(keys: &mut dyn Iterator<Item = Option<String>>) -> Vec<Vec<usize>> {
    let mut places = std::collections::HashMap::<String, usize>::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, key) in keys.enumerate().filter_map(|(index, key)| Some((index, key?))) {
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(index);
    }
    groups
}
