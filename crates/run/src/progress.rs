//! Where a run stands, and how long it may still take.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use tensormark_report::{Report, Status};

use crate::Pause;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1. It never falls.
    pub share: f64,
    pub finished_cases: usize,
    /// A rough guess, once there is anything to go by.
    pub seconds_left: Option<f64>,
    /// The cases whose rows differ from the last update's.
    pub changed: Vec<usize>,
    /// The same for the stability trials. The first update names them all.
    pub changed_trials: Vec<usize>,
    pub pause: Option<Pause>,
}

/// How far a pass over the cases has come.
#[derive(Debug, Default)]
pub(super) struct PassProgress {
    pub began_s: f64,
    pub cases: usize,
    /// Another pass follows, and may take all the time that is left.
    pub is_first_look: bool,
    /// Those of the group in play, and of the groups before it.
    pub started_cases: usize,
    /// What the group in play still needs, once it is being timed.
    pub group_left_s: Option<f64>,
    /// The rows that have changed since the last update.
    pub changed: BTreeSet<usize>,
}

impl PassProgress {
    /// Takes the cases to come to be like those so far. Infinite where only the time limit ends the run.
    pub fn seconds_left(&self, now_s: f64) -> Option<f64> {
        let group_left_s = self.group_left_s?;
        if self.is_first_look {
            return Some(f64::INFINITY);
        }
        let per_case_s = (now_s - self.began_s + group_left_s) / self.started_cases.max(1) as f64;
        Some(group_left_s + per_case_s * (self.cases - self.started_cases) as f64)
    }
}

impl Progress {
    /// `elapsed_s` is of this call of the run, which may continue an earlier one.
    pub(super) fn advance(&mut self, report: &Report, elapsed_s: f64, seconds_left: Option<f64>) {
        self.finished_cases = report.cases.iter().filter(|case| case.finished).count();
        let cases = match (self.finished_cases == report.cases.len(), seconds_left) {
            (true, Some(0.0)) => 1.0,
            (_, Some(left_s)) => (elapsed_s / (elapsed_s + left_s)).min(0.99),
            (_, None) if report.answers_only => self.finished_cases as f64 / report.cases.len().max(1) as f64,
            (_, None) => 0.0,
        };
        // The stability trials together count as one case.
        let trials = || report.stability.iter().filter(|trial| trial.status != Status::Unsupported);
        let ended = trials().filter(|trial| trial.status != Status::Waiting).count();
        let done = cases * report.cases.len() as f64 + ended as f64 / trials().count().max(1) as f64;
        let all = report.cases.len() + usize::from(trials().next().is_some());
        (self.share, self.seconds_left) = (self.share.max(done / all.max(1) as f64), seconds_left);
    }
}
