//! Results in words, the same on the page, in the terminal and in exports.

mod answer;
mod row;
mod totals;

use std::collections::BTreeMap;

pub use answer::answer;
pub use row::{kind, label, outcome, remarks, row_notes};
pub use tensormark_report::numbers::{
    TimeUnit, bytes, counted, duration, interval, list, significant, verdict,
};
use tensormark_report::{Environment, Report, ReportView, Status};
pub use totals::{TOTALS_CAPTION, total_label, total_time, total_verdict};

const EARLIER_METHOD: &str = "This report was made by an earlier method of checking and timing, and shows the \
                              verdicts that it was saved with. Run its suite again for today's.";

/// What a reader needs beside the answer: how the report was made, and what the suite leaves out of its model.
pub fn notes(report: &Report) -> Vec<String> {
    let method = report.is_by_earlier_method().then(|| EARLIER_METHOD.into());
    // These are about times and totals.
    let caveats = if report.answers_only { Vec::new() } else { report.suite.caveats() };
    method.into_iter().chain(caveats).collect()
}

/// One line for each kind of node that an import left out.
pub fn left_out(report: &Report) -> Vec<String> {
    report.suite.left_out.iter().map(ToString::to_string).collect()
}

/// How many results have each verdict, then each status; ok only where nothing was timed. Zero counts are left out.
pub fn tally(view: ReportView) -> Vec<(&'static str, usize)> {
    let mut counts = BTreeMap::new();
    for row in view.rows() {
        let order = row.judgement().map(|it| it.verdict).ok_or(row.result().status);
        if order != Err(Status::Ok) || view.report.answers_only {
            *counts.entry((order, kind(row))).or_default() += 1;
        }
    }
    counts.into_iter().map(|((_, kind), count)| (kind, count)).collect()
}

/// Such as `Against burn-ndarray: 9 faster, 1 undecided.`
pub fn tally_line(view: ReportView) -> Option<String> {
    let counts: Vec<_> = tally(view).iter().map(|(word, count)| format!("{count} {word}")).collect();
    let against = view.report.compares_times().then(|| format!("Against {}: ", view.baseline_name()));
    (!counts.is_empty()).then(|| format!("{}{}.", against.unwrap_or_default(), counts.join(", ")))
}

/// Such as `2027-01-04 11:05 UTC`. None if the run never started.
pub fn started(report: &Report) -> Option<String> {
    let minute = report.started_at.get(.."2000-01-01T00:00".len())?;
    Some(format!("{} UTC", minute.replace('T', " ")))
}

/// How to read the table of results.
pub fn table_caption(report: &Report) -> String {
    if report.answers_only {
        return "Nothing was timed. Each answer was checked against f64, and max error is its largest distance from that.".into();
    }
    let times = match report.is_by_earlier_method() {
        true => "Time is the median time per call. p95 is empty, since single calls were not recorded.",
        false => {
            "Time is the typical time per call. p95 is of single calls, and empty where the clock cannot tell \
             them apart or they were too few."
        }
    };
    format!(
        "{times} Time ratio is this time over the baseline's, so lower is faster; its intervals hold together at \
         99%. The margin is {}%. ★ marks a sole winner.",
        report.suite.margin_percent
    )
}

/// Such as `3 of 6 cases done, about 20 s left`. It is no more exact than the guess.
pub fn with_time_left(status: String, seconds_left: Option<f64>) -> String {
    match seconds_left.map(f64::ceil) {
        Some(seconds @ 1.0..=10.0) => format!("{status}, about {seconds} s left"),
        Some(seconds @ 10.0..=90.0) => format!("{status}, about {} s left", (seconds / 5.0).ceil() * 5.0),
        Some(seconds @ 90.0..f64::INFINITY) => {
            format!("{status}, about {} min left", (seconds / 60.0).round())
        }
        _ => status,
    }
}

/// Label and value pairs that say how and where a run was made.
pub fn conditions(report: &Report) -> Vec<(String, String)> {
    let how = match report.is_by_earlier_method() {
        _ if report.answers_only => "answers only, with no timing",
        true => "each sample in a worker of its own, compiled afresh",
        false => "rivals take turns on one thread, in blocks",
    };
    let method = ("Method".into(), format!("{how} (method {})", report.method));
    [method].into_iter().chain(environment(&report.environment)).collect()
}

/// Label and value pairs that say where a run was made.
pub fn environment(environment: &Environment) -> Vec<(String, String)> {
    let isolation = if environment.cross_origin_isolated { "" } else { "not " };
    let mut facts = vec![
        ("Browser".into(), environment.browser.clone()),
        ("Cores".into(), environment.cores.to_string()),
        ("tensormark".into(), environment.tensormark.clone()),
    ];
    // It is measured only when something is timed.
    if environment.clock_tick_ns > 0.0 {
        let tick = duration(environment.clock_tick_ns);
        facts.push(("Clock tick".into(), format!("{tick}, {isolation}cross-origin isolated")));
    }
    for module in &environment.modules {
        let info = &module.info;
        let simd = info.target_features.iter().any(|feature| feature == "simd128");
        let mut parts: Vec<_> =
            info.crates.iter().map(|(name, version)| format!("{name} {version}")).collect();
        parts.push(if simd { "simd128" } else { "no simd128" }.into());
        parts.extend([format!("opt-level {}", info.opt_level), bytes(module.size_bytes)]);
        parts.extend(info.source.iter().map(|source| format!("from {source}")));
        facts.push((module.name.clone(), parts.join(", ")));
    }
    facts
}
