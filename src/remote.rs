//! What the CLI and the page that it started say to each other. Every request is a POST of JSON.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use tensormark_hunt::{HuntOptions, HuntReport};
use tensormark_report::{Changes, Report};
use tensormark_run::{Goal, IfUnoptimized, Progress};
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
        goal: Goal,
        suite: Box<Suite>,
        modules: HashMap<String, String>,
        if_unoptimized: IfUnoptimized,
    },
    Hunt(HuntOptions),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Message {
    Changed(Progress, Changes),
    /// The last message of a run.
    Ran(Box<Report>),
    Hunting(Box<HuntReport>),
    /// The last message of a hunt.
    Hunted(Box<HuntReport>),
    /// The job could not start.
    Failed(String),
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
        let cases = Vec::from_iter(std::mem::take(&mut self.unsent));
        self.sent_progress = Some((report.elapsed_s, progress.clone()));
        Some(Changes::of(report, &cases, &progress.changed_trials))
    }
}
