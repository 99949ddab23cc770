//! From each earlier format to the next. A migration fills in what is new, and changes no verdict.

use crate::stats::{Judgement, Verdict};
use crate::{CaseReport, Report, Status, Total};

pub(crate) fn migrate(report: &mut Report) {
    if report.format == 1 {
        from_format_1(report);
    }
}

fn from_format_1(report: &mut Report) {
    (report.format, report.method) = (2, 1);
    report.running = !report.complete && !report.has_ending_warning();
    for case in &mut report.cases {
        case.finished = report.complete || looks_finished(case);
        let results = case.results.iter_mut().zip(&report.suite.contenders);
        for (result, contender) in results.filter(|(_, contender)| contender.weights.is_some()) {
            // Only the label is put right. Unlike work keeps the verdict that it was given.
            result.deviation = case.case.deviation(contender).filter(|it| it.is_comparable());
        }
    }
    report.fastest_in_total = fastest_in_total(&report.totals);
}

/// Format 1 does not say which cases of an unfinished run were still being sampled.
fn looks_finished(case: &CaseReport) -> bool {
    let is_decided = case.results.iter().all(|result| result.verdict != Some(Verdict::Undecided));
    case.results.iter().all(|result| result.status != Status::Cancelled)
        && (case.fastest.len() == 1 || is_decided)
}

/// From the saved verdicts and intervals alone, which are all against the baseline.
fn fastest_in_total(totals: &[Total]) -> Vec<String> {
    let saved = |place: usize| Judgement::saved(totals[place].verdict, totals[place].ratio);
    let beats = |rival: usize, place: usize| match (saved(rival), saved(place)) {
        (_, Some(own)) if rival == 0 => own.verdict == Verdict::Slower,
        (Some(other), _) if place == 0 => other.verdict == Verdict::Faster,
        (Some(other), Some(own)) => other.ratio.upper < own.ratio.lower,
        _ => false,
    };
    let rivals: Vec<_> = (0..totals.len()).filter(|&place| totals[place].missing.is_empty()).collect();
    let is_unbeaten = |&&place: &&usize| rivals.len() > 1 && !rivals.iter().any(|&rival| beats(rival, place));
    rivals.iter().filter(is_unbeaten).map(|&place| totals[place].contender.clone()).collect()
}
