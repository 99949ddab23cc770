//! One row model for the page's table, the terminal, Markdown and CSV.

use tensormark_report::stats::{SampleStatistics, quantile};
use tensormark_report::{CaseReport, ContenderResult, Report, Status};

use crate::words::{self, TimeUnit, significant};

/// One contender on one case.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub case: &'a CaseReport,
    /// Its place in the suite; 0 is the baseline.
    pub contender: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Case,
    Contender,
    Median,
    P95,
    Mad,
    Ratio,
    Verdict,
    Gflops,
    Gbps,
    MaxError,
    Snr,
    StoredBytes,
    PeakBytes,
}

pub trait Rows {
    fn rows(&self) -> impl Iterator<Item = Row<'_>>;
}

impl Rows for Report {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.cases.iter().flat_map(CaseReport::rows)
    }
}

/// One unit for the whole table, in which all but its smallest times read well.
pub fn time_unit(report: &Report) -> TimeUnit {
    let medians = report.rows().filter_map(|row| row.result().median_ns);
    TimeUnit::fitting((quantile(medians, 0.1) * 10.0).clamp(1e3, 1e6))
}

/// The columns worth showing: bytes only where contenders or cases differ in precision.
pub fn columns(report: &Report) -> Vec<Column> {
    use Column::{Case, Contender, Gflops, Mad, MaxError, Median, P95, Ratio, Snr, StoredBytes, Verdict};
    let mut columns = vec![Case, Contender, Median, P95, Mad, Ratio, Verdict, Gflops, MaxError];
    let precision = |spec: &tensormark_suite::ContenderSpec| (spec.dtype, spec.compute, spec.weights);
    let mixed = report.suite.contenders.windows(2).any(|pair| precision(&pair[0]) != precision(&pair[1]));
    if mixed || report.cases.iter().any(|row| row.case.config.is_some() || row.case.to.is_some()) {
        columns.extend([Snr, StoredBytes]);
    }
    columns
}

impl Rows for CaseReport {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.results.len()).map(|contender| Row { case: self, contender })
    }
}

impl<'a> Row<'a> {
    pub fn result(&self) -> &'a ContenderResult {
        &self.case.results[self.contender]
    }

    /// The verdict in words, or the status if that is not ok.
    pub fn outcome(&self) -> String {
        let result = self.result();
        match result.verdict.zip(result.ratio) {
            Some((verdict, ratio)) => words::verdict(verdict, ratio),
            None if result.status != Status::Ok => result.status.name().into(),
            None if self.contender == 0 => "baseline".into(),
            None => "ok, no baseline".into(),
        }
    }

    /// The status's message, the notes, and the casts' share.
    pub fn remarks(&self) -> Vec<String> {
        let result = self.result();
        let casts =
            result.cast_share.map(|share| format!("the casts take {:.0}% of the time", share * 100.0));
        result.message.iter().chain(&result.notes).cloned().chain(casts).collect()
    }
}

impl Column {
    pub fn header(self, unit: TimeUnit) -> String {
        let timed = |name: &str| format!("{name} ({})", unit.symbol);
        match self {
            Self::Case => "Case".into(),
            Self::Contender => "Contender".into(),
            Self::Median => timed("Median"),
            Self::P95 => timed("p95"),
            Self::Mad => timed("MAD"),
            Self::Ratio => "Time ratio".into(),
            Self::Verdict => "Verdict".into(),
            Self::Gflops => "GFLOP/s".into(),
            Self::Gbps => "GB/s".into(),
            Self::MaxError => "Max error".into(),
            Self::Snr => "SNR (dB)".into(),
            Self::StoredBytes => "Stored".into(),
            Self::PeakBytes => "Peak".into(),
        }
    }

    /// Such columns align right.
    pub fn is_numeric(self) -> bool {
        !matches!(self, Self::Case | Self::Contender | Self::Verdict)
    }

    /// The number behind a cell, with times in nanoseconds. None where a cell is text or empty.
    pub fn value(self, row: Row) -> Option<f64> {
        let result = row.result();
        let statistics = || result.median_ns.map(|_| SampleStatistics::of(&result.samples_ns));
        match self {
            Self::Case | Self::Contender | Self::Verdict => None,
            Self::Median => result.median_ns,
            Self::P95 => Some(statistics()?.p95_ns),
            Self::Mad => Some(statistics()?.mad_ns),
            Self::Ratio => Some(result.ratio?.estimate),
            Self::Gflops => Some(row.case.flops as f64 / result.median_ns?),
            Self::Gbps => Some(result.moved_bytes? as f64 / result.median_ns?),
            Self::MaxError => Some(result.accuracy.as_ref()?.max_abs_error.0),
            Self::Snr => Some(result.accuracy.as_ref()?.snr_db.0),
            Self::StoredBytes => Some(result.stored_bytes? as f64),
            Self::PeakBytes => Some(result.peak_bytes? as f64),
        }
    }

    /// Plain text. Empty where there is nothing to show.
    pub fn cell(self, row: Row, unit: TimeUnit) -> String {
        match (self, self.value(row)) {
            (Self::Case, _) => row.case.name.clone(),
            (Self::Contender, _) => row.result().contender.clone(),
            (Self::Verdict, _) => row.outcome(),
            (_, None) => String::new(),
            (Self::Ratio, _) => row.result().ratio.map(words::interval).unwrap_or_default(),
            (Self::Median | Self::P95, Some(ns)) => unit.number(ns),
            (Self::Mad, Some(ns)) => significant(ns / unit.ns, 2),
            (Self::MaxError, Some(error)) if error != 0.0 && error.abs() < 0.01 => format!("{error:.1e}"),
            (Self::Gflops | Self::Gbps | Self::Snr | Self::MaxError, Some(value)) => significant(value, 3),
            (Self::StoredBytes | Self::PeakBytes, Some(count)) => words::bytes(count as u64),
        }
    }
}

/// Headers and plain-text cells, for a table that needs no more than that.
#[derive(Clone, Debug, PartialEq)]
pub struct TextTable {
    /// Each with whether its column aligns right.
    pub headers: Vec<(String, bool)>,
    pub rows: Vec<Vec<String>>,
}

impl TextTable {
    /// A case's name stands on its first row only, and a star marks its sole winner.
    pub fn of_results(report: &Report) -> Self {
        let (columns, unit) = (columns(report), time_unit(report));
        let cell = |column: Column, row: Row| match column {
            Column::Case if row.contender > 0 => String::new(),
            Column::Contender if row.case.winner() == Some(row.contender) => column.cell(row, unit) + " ★",
            _ => column.cell(row, unit),
        };
        Self {
            headers: columns.iter().map(|column| (column.header(unit), column.is_numeric())).collect(),
            rows: report
                .rows()
                .map(|row| columns.iter().map(|&column| cell(column, row)).collect())
                .collect(),
        }
    }

    pub fn of_totals(report: &Report) -> Self {
        let row = |(index, total): (usize, &tensormark_report::Total)| {
            vec![total.contender.clone(), words::total_time(total), words::total_verdict(report, index)]
        };
        Self::new(
            &[("Contender", false), ("Total", true), ("Verdict", false)],
            report.totals.iter().enumerate().map(row),
        )
    }

    pub fn of_stability(report: &Report) -> Self {
        let number = |value: Option<tensormark_suite::Number>| {
            value.map(|it| significant(it.0, 3)).unwrap_or_default()
        };
        let row = |trial: &tensormark_report::StabilityResult| {
            vec![
                trial.scenario.to_string(),
                trial.optimizer.clone(),
                trial.contender.clone(),
                trial.outcome().into(),
                number(trial.final_loss),
                number(trial.max_param_magnitude),
                trial.error_message.clone().unwrap_or_default(),
            ]
        };
        let headers = [
            ("Scenario", false),
            ("Optimizer", false),
            ("Contender", false),
            ("Result", false),
            ("Final loss", true),
            ("Largest norm", true),
            ("Reason", false),
        ];
        Self::new(&headers, report.stability.iter().map(row))
    }

    pub fn new(headers: &[(&str, bool)], rows: impl Iterator<Item = Vec<String>>) -> Self {
        Self {
            headers: headers.iter().map(|&(name, right)| (name.into(), right)).collect(),
            rows: rows.collect(),
        }
    }
}

/// Each remark once per contender, with the cases that it is about. Failures come first.
pub fn remarks(report: &Report) -> Vec<String> {
    let mut cases = std::collections::BTreeMap::<_, Vec<&str>>::new();
    for row in report.rows() {
        let is_failure = row.result().status.is_failure();
        for remark in row.remarks() {
            cases.entry((!is_failure, row.contender, remark)).or_default().push(&row.case.name);
        }
    }
    let names = report.contenders();
    let line = |((_, contender, remark), cases): ((_, usize, String), Vec<&str>)| {
        format!("{} on {}: {remark}", names[contender], words::list(&cases))
    };
    cases.into_iter().map(line).collect()
}
