//! One row model for the page's table, the terminal, Markdown and CSV.

use tensormark_report::stats::quantile;
use tensormark_report::{CaseReport, Report, ReportView, Row};
use tensormark_suite::shape_label;

use crate::words::{self, TimeUnit, significant};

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

/// One unit for the whole table, in which all but its smallest times read well.
pub fn time_unit(report: &Report) -> TimeUnit {
    let medians = report.rows().filter_map(|row| row.result().median_ns);
    TimeUnit::fitting((quantile(medians, 0.1) * 10.0).clamp(1e3, 1e6))
}

/// The columns worth showing: times only if it has any, and bytes only where contenders or cases differ in precision.
pub fn columns(report: &Report) -> Vec<Column> {
    use Column::{Case, Contender, Gflops, Mad, MaxError, Median, P95, Ratio, Snr, StoredBytes, Verdict};
    let mut columns = match report.answers_only {
        true => vec![Case, Contender, Verdict, MaxError],
        false => vec![Case, Contender, Median, P95, Mad, Ratio, Verdict, Gflops, MaxError],
    };
    let precision = |spec: &tensormark_suite::ContenderSpec| (spec.dtype, spec.compute, spec.weights);
    let mixed = report.suite.contenders.windows(2).any(|pair| precision(&pair[0]) != precision(&pair[1]));
    if mixed || report.cases.iter().any(|row| row.case.config.is_some() || row.case.to.is_some()) {
        columns.extend([Snr, StoredBytes]);
    }
    columns
}

impl Column {
    pub fn header(self, unit: TimeUnit) -> String {
        let timed = |name: &str| format!("{name} ({})", unit.symbol);
        match self {
            Self::Case => "Case".into(),
            Self::Contender => "Contender".into(),
            Self::Median => timed("Time"),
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
        // A call that skips the work has no rate.
        let working_ns = || result.median_ns.filter(|_| result.is_comparable());
        match self {
            Self::Case | Self::Contender | Self::Verdict => None,
            Self::Median => result.median_ns,
            Self::P95 => result.p95_ns,
            Self::Mad => result.mad_ns(),
            Self::Ratio => Some(row.judgement()?.ratio.estimate),
            Self::Gflops => Some(row.case.flops as f64 / working_ns()?),
            Self::Gbps => Some(result.moved_bytes? as f64 / working_ns()?),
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
            (Self::Contender, _) => words::label(row.result()),
            (Self::Verdict, _) => words::outcome(row),
            (_, None) => String::new(),
            (Self::Ratio, _) => row.judgement().map(|it| words::interval(it.ratio)).unwrap_or_default(),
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
            Column::Case if !row.is_baseline() => String::new(),
            Column::Contender if row.is_winner() => column.cell(row, unit) + " ★",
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

    pub fn of_totals(view: ReportView) -> Self {
        let row = |place| {
            let time = words::total_time(view.report.totals.get(place)?);
            Some(vec![words::total_label(view.report, place), time, words::total_verdict(view, place)])
        };
        Self::new(
            &[("Contender", false), ("Total", true), ("Verdict", false)],
            view.contenders().filter_map(row),
        )
    }

    /// What each case is, and how often a total takes it.
    pub fn of_cases(report: &Report) -> Self {
        let row = |case: &CaseReport| {
            vec![
                case.name.clone(),
                case.case.default_name(),
                shape_label(&case.output_shape),
                case.count().to_string(),
            ]
        };
        let headers = [("Case", false), ("Operation and inputs", false), ("Output", false), ("Count", true)];
        Self::new(&headers, report.cases.iter().map(row))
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
        for remark in words::remarks(row) {
            cases.entry((!is_failure, row.contender, remark)).or_default().push(&row.case.name);
        }
    }
    let names = report.contenders();
    let line = |((_, contender, remark), cases): ((_, usize, String), Vec<&str>)| {
        format!("{} on {}: {remark}", names[contender], words::list(&cases))
    };
    cases.into_iter().map(line).collect()
}
