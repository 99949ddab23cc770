//! Failures of ours. They end a case or the run, and count against no engine.

use tensormark_report::{CaseReport, Report, Status, WarningKind};

/// The cause, if we failed one of this case's contenders.
pub(super) fn cause_in(row: &CaseReport) -> Option<String> {
    row.results.iter().find(|result| result.status == Status::NotRun)?.message.clone()
}

/// Ends the case for all, so that nobody wins because we lost a rival. What an engine did wrong stands.
pub(super) fn abandon(row: &mut CaseReport, cause: &str) {
    let is_open = |status| matches!(status, Status::Ok | Status::Waiting);
    for result in row.results.iter_mut().filter(|result| is_open(result.status)) {
        result.end(Status::NotRun, cause.into());
    }
}

/// Why a run that reached its end is still not whole.
pub(super) fn warning(report: &Report) -> Option<WarningKind> {
    let trials = report.stability.iter().filter(|trial| trial.status == Status::NotRun);
    let mut causes = report
        .cases
        .iter()
        .filter_map(cause_in)
        .chain(trials.filter_map(|trial| trial.error_message.clone()));
    let first_cause = causes.next()?;
    Some(WarningKind::NotRun { cases: 1 + causes.count(), first_cause })
}
