//! What the CLI and the page that it started say to each other. Every request is a POST of JSON.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tensormark_hunt::{HuntOptions, HuntReport};
use tensormark_report::{CaseReport, Environment, Report, StabilityResult, Warning};
use tensormark_run::Progress;
use tensormark_suite::Suite;

/// The page's address ends in this, and then the ticket.
pub const FRAGMENT: &str = "#job=";
/// Holds the ticket for [`CLAIM`], and the key from then on.
pub const SECRET_HEADER: &str = "x-tensormark-secret";
/// Answers with an [`Assignment`], once.
pub const CLAIM: &str = "/job/claim";
/// Takes a [`Message`].
pub const TELL: &str = "/job/tell";
/// Answers late and is then asked again, so each side notices at once when the other is gone.
pub const WATCH: &str = "/job/watch";

#[derive(Debug, Serialize, Deserialize)]
pub struct Assignment {
    /// Unlike the ticket, this never shows on a command line.
    pub key: String,
    pub job: Job,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Job {
    /// `modules` holds the text of each file that the suite names.
    Run {
        suite: Box<Suite>,
        modules: HashMap<String, String>,
    },
    Hunt(HuntOptions),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Changed(Box<Changes>),
    /// The last message of a run.
    Ran(Box<Report>),
    Hunting(Box<HuntReport>),
    /// The last message of a hunt.
    Hunted(Box<HuntReport>),
    /// The job could not start.
    Failed(String),
}

/// What a report has gained since the last message, so that a message's cost does not grow with the suite.
#[derive(Debug, Serialize, Deserialize)]
pub struct Changes {
    pub progress: Progress,
    environment: Environment,
    started_at: String,
    elapsed_s: f64,
    warnings: Vec<Warning>,
    cases: Vec<(usize, CaseReport)>,
    trials: Vec<(usize, StabilityResult)>,
}

impl Changes {
    pub fn apply(self, report: &mut Report) {
        report.environment = self.environment;
        report.started_at = self.started_at;
        report.elapsed_s = self.elapsed_s;
        report.warnings = self.warnings;
        overwrite(&mut report.cases, self.cases);
        overwrite(&mut report.stability, self.trials);
    }
}

fn overwrite<T>(rows: &mut Vec<T>, changed: Vec<(usize, T)>) {
    for (index, row) in changed {
        match rows.get_mut(index) {
            Some(old) => *old = row,
            None => rows.push(row),
        }
    }
}

/// Turns a run's updates into [`Changes`]. A finished row goes out at once; the rest is batched.
#[derive(Default)]
pub struct ChangeTracker {
    unsent: BTreeSet<usize>,
    sent_progress: Option<(f64, Progress)>,
}

impl ChangeTracker {
    const INTERVAL_S: f64 = 0.25;

    pub fn observe(&mut self, report: &Report, progress: &Progress) -> Option<Changes> {
        self.unsent.extend(&progress.changed);
        let can_wait = self.sent_progress.as_ref().is_some_and(|(at_s, sent)| {
            report.elapsed_s - at_s < Self::INTERVAL_S
                && (sent.finished_cases, sent.pause) == (progress.finished_cases, progress.pause)
        });
        if can_wait && progress.changed_trials.is_empty() {
            return None;
        }
        let trials = progress.changed_trials.iter().copied();
        let cases = std::mem::take(&mut self.unsent).into_iter();
        let changes = Changes {
            progress: progress.clone(),
            environment: report.environment.clone(),
            started_at: report.started_at.clone(),
            elapsed_s: report.elapsed_s,
            warnings: report.warnings.clone(),
            cases: cases.map(|index| (index, report.cases[index].clone())).collect(),
            trials: trials.map(|index| (index, report.stability[index].clone())).collect(),
        };
        self.sent_progress = Some((report.elapsed_s, progress.clone()));
        Some(changes)
    }
}
