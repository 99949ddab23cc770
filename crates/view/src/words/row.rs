//! One result in words.

use tensormark_report::stats::Verdict;
use tensormark_report::{ContenderResult, Row, Status};

use super::{duration, verdict};

const STILL_MEASURING: &str = "still measuring";

/// The contender's name, with what really ran where that is not what the name says.
pub fn label(result: &ContenderResult) -> String {
    match result.deviation.as_ref().filter(|_| result.status.has_run()) {
        Some(deviation) => format!("{} ({})", result.contender, deviation.tag()),
        None => result.contender.clone(),
    }
}

/// The word under which the tally counts a row: its verdict, or else its status.
pub fn kind(row: Row) -> &'static str {
    match row.judgement().map(|it| it.verdict) {
        Some(Verdict::Undecided) if row.is_being_measured() => STILL_MEASURING,
        Some(verdict) => verdict.name(),
        None if row.view.report.answers_only && row.result().status == Status::Ok => "right",
        None => row.result().status.name(),
    }
}

/// The verdict in words, or why there is none.
pub fn outcome(row: Row) -> String {
    let is_ok = |row: Row| row.result().status == Status::Ok;
    match row.judgement() {
        _ if row.view.report.answers_only => kind(row).into(),
        Some(it) if it.verdict != Verdict::Undecided => verdict(it.verdict, it.ratio),
        None if is_ok(row) && row.is_baseline() => "baseline".into(),
        None if is_ok(row) && is_ok(row.baseline()) => "no verdict: unlike work".into(),
        None if is_ok(row) => "ok, no baseline".into(),
        _ => kind(row).into(),
    }
}

/// What really ran, the notes, and the casts' share.
pub fn row_notes(row: Row) -> Vec<String> {
    let result = row.result();
    let deviation = result.deviation.iter().filter(|_| result.status.has_run()).map(ToString::to_string);
    let casts = result.cast_share.map(|share| format!("the casts take {:.0}% of the time", share * 100.0));
    let slow_calls = row.case.has_own_slow_calls(row.contender, &row.view.report.rule()).then(|| {
        "some of its own calls are much slower than the rest, so its time is a plain mean that counts them".into()
    });
    let copies = row.case.parted_copies_ns(row.contender).map(|[least, most]| {
        format!(
            "it took {} in one compiled copy and {} in another: the browser optimizes by what it has run first",
            duration(least),
            duration(most)
        )
    });
    deviation.chain(result.notes.iter().cloned()).chain(casts).chain(slow_calls).chain(copies).collect()
}

/// The status's message, then the notes.
pub fn remarks(row: Row) -> Vec<String> {
    row.result().message.iter().cloned().chain(row_notes(row)).collect()
}
