//! Totals in words.

use tensormark_report::numbers::interval_parts;
use tensormark_report::stats::Interval;
use tensormark_report::{Report, ReportView, Total};

use super::{TimeUnit, counted, list, verdict};

pub const TOTALS_CAPTION: &str = "A sum of these layers, each timed alone on warm caches and taken as often as \
                                  its count. It is not the model's latency.";

/// The contender's name, with how many of its cases ran as something else than the name says.
pub fn total_label(report: &Report, contender: usize) -> String {
    let name = &report.totals[contender].contender;
    let timed = report.cases.iter().filter(|case| case.weighted_ns(contender).is_some());
    let deviations: Vec<_> = timed.filter_map(|case| case.results[contender].deviation.as_ref()).collect();
    match deviations.first().map(|deviation| deviation.tag()) {
        None => name.clone(),
        Some(tag) if deviations.len() == report.cases.len() => format!("{name} ({tag})"),
        Some(tag) => format!("{name} ({tag} in {} of {} cases)", deviations.len(), report.cases.len()),
    }
}

/// Such as `52.1 ms (51.0 to 53.2)`.
pub fn total_time(total: &Total) -> String {
    let unit = TimeUnit::fitting(total.total_ns);
    let Some(time) = total.time_ns else { return "none".into() };
    let [estimate, lower, upper] = [total.total_ns, time.lower, time.upper].map(|ns| ns / unit.ns);
    let (estimate, bounds) = interval_parts(Interval { estimate, lower, upper });
    let without =
        (!total.missing.is_empty()).then(|| format!(" without {}", counted(total.missing.len(), "layer")));
    format!("{estimate} {} ({bounds}){}", unit.symbol, without.unwrap_or_default())
}

/// The verdict of a contender's total, or why it has none, naming the layers that it leaves out.
pub fn total_verdict(view: ReportView, contender: usize) -> String {
    let missing = &view.report.totals[contender].missing;
    match view.total_judgement(contender) {
        Some(judgement) => verdict(judgement.verdict, judgement.ratio),
        None if !missing.is_empty() => format!("no verdict: leaves out {}", list(missing)),
        None if contender == view.baseline() => "baseline".into(),
        None if !view.report.suite.is_whole() => "no verdict: part of the model is left out".into(),
        None => "no verdict: the baseline leaves layers out".into(),
    }
}
