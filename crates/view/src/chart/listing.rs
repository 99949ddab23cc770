//! Which rows of a report the table and the forest plot show, and in what order.

use std::cmp::Ordering;
use std::ops::Range;
use tensormark_report::ReportView;
use tensormark_report::Row;

use crate::table::Column;
use crate::words::{self, TimeUnit, kind};

/// Names a row through every update of a run and every choice of baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowId {
    pub case: usize,
    pub contender: usize,
}

impl RowId {
    /// None if the id is from another report.
    pub fn row(self, view: ReportView<'_>) -> Option<Row<'_>> {
        view.row(self.case, self.contender)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// Each word must be in the row's case, operation, contender or outcome.
    pub search: String,
    /// As [`kind`] gives it.
    pub kind: Option<&'static str>,
    /// None keeps the suite's order.
    pub sort: Option<Sort>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub column: Column,
    pub descending: bool,
}

/// What the table writes in one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowText {
    pub kind: &'static str,
    pub case: String,
    /// With a star for a sole winner.
    pub contender: String,
    /// Empty unless the contender is bridged.
    pub casts: String,
    /// The columns after the case and the contender.
    pub cells: Vec<(Column, String)>,
    /// Empty unless the engine took the case on and did not deliver.
    pub failure: String,
}

impl RowText {
    pub fn new(row: Row, columns: &[Column], unit: TimeUnit) -> Self {
        let result = row.result();
        let cell = |&column: &Column| match column {
            Column::Case | Column::Contender => None,

            _ => Some((column, column.cell(row, unit))),
        };
        let star = if row.is_winner() { "\u{a0}★" } else { "" };
        let failure = result.message.as_deref().unwrap_or(result.status.name());
        Self {
            kind: kind(row),
            case: row.case.name.clone(),
            contender: words::label(result) + star,
            casts: result.cast_share.map(|share| format!("casts: {:.0}%", share * 100.0)).unwrap_or_default(),
            cells: columns.iter().filter_map(cell).collect(),
            failure: if result.status.is_failure() { failure.into() } else { String::new() },
        }
    }
}

impl Listing {
    /// Ascending, then descending, then the suite's order again.
    pub fn cycle_sort(&mut self, column: Column) {
        self.sort = match self.sort.filter(|sort| sort.column == column) {
            None => Some(Sort { column, descending: false }),
            Some(Sort { descending: false, .. }) => Some(Sort { column, descending: true }),
            Some(_) => None,
        };
    }

    pub fn rows(&self, view: ReportView) -> Vec<RowId> {
        let search = self.search.to_lowercase();
        let is_found = |row: Row| {
            let (case, outcome) = (row.case, kind(row));
            let text =
                [&case.name, case.case.op.name(), &row.result().contender, outcome].join(" ").to_lowercase();
            search.split_whitespace().all(|word| text.contains(word))
        };
        let mut rows = Vec::new();
        for (index, case) in view.report.cases.iter().enumerate() {
            let of_kind =
                view.rows_of(case).filter(|&row| self.kind.is_none_or(|wanted| wanted == kind(row)));
            for row in of_kind.filter(|&row| search.is_empty() || is_found(row)) {
                rows.push((
                    RowId { case: index, contender: row.contender },
                    self.sort.and_then(|sort| key(sort.column, row)),
                ));
            }
        }
        let descending = self.sort.is_some_and(|sort| sort.descending);
        rows.sort_by(|(_, a), (_, b)| match (a, b) {
            (Some(a), Some(b)) if descending => compare(b, a),
            (Some(a), Some(b)) => compare(a, b),
            // Empty cells come last either way.
            _ => a.is_none().cmp(&b.is_none()),
        });
        rows.into_iter().map(|(id, _)| id).collect()
    }
}

type Key = (String, f64);

fn key(column: Column, row: Row) -> Option<Key> {
    let result = row.result();
    match column {
        Column::Case => Some((natural(&row.case.name), 0.0)),
        Column::Contender => Some((natural(&result.contender), 0.0)),
        Column::Verdict => match row.judgement() {
            Some(it) => Some((format!("0{}", it.verdict as u8), it.ratio.estimate)),
            None => Some((format!("1{}", result.status as u8), 0.0)),
        },
        _ => column.value(row).filter(|value| !value.is_nan()).map(|value| (String::new(), value)),
    }
}

fn compare(a: &Key, b: &Key) -> Ordering {
    a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
}

/// Pads numbers, so that `n=64` sorts before `n=128`.
fn natural(name: &str) -> String {
    let mut key = String::new();
    for piece in name.to_lowercase().split_inclusive(|char: char| !char.is_ascii_digit()) {
        let rest = piece.trim_start_matches(|char: char| char.is_ascii_digit());
        if rest.len() < piece.len() {
            key += &format!("{:0>20}", &piece[..piece.len() - rest.len()]);
        }
        key += rest;
    }
    key
}

/// The most rows to draw at once: whole cases, and few enough to leave the processor to the run.
pub fn rows_per_page(contenders: usize) -> usize {
    const MOST: usize = 96;
    MOST - MOST % contenders.clamp(1, MOST)
}

/// The items of a page, counted from 0. A page past the end means the last.
pub fn page_range(items: usize, per_page: usize, page: usize) -> Range<usize> {
    let start = page.min(items.saturating_sub(1) / per_page) * per_page;
    start..items.min(start + per_page)
}
