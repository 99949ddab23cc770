//! A run: check every answer, time the right ones, and keep the report up to date.
//!
//! [`schedule`] decides what to time next and when to stop, and the rest carries that out on a [`Host`].
//! It must not know the browser, any engine's library, or how results are worded.

mod budget;
mod cast_share;
mod ceilings;
mod changed_modules;
mod checking;
mod copies;
mod driver;
mod first_check;
mod host;
mod kept_outputs;
mod later_check;
mod own_failure;
mod passes;
mod progress;
mod schedule;
mod tier;
mod timing;
mod trials;
mod worker_pool;

use std::future::pending;
use std::pin::pin;

use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};
use tensormark_report::{LiveReport, Report, WarningKind};
use tensormark_suite::Plan;

pub use crate::changed_modules::changed_modules;
use crate::driver::Driver;
pub use crate::first_check::{FirstCheck, FirstOutput, first_check};
pub use crate::host::{BatchError, Host, Module, Pause, SET_UP_LIMIT_S, Worker, WorkerError};
pub use crate::progress::Progress;
pub use crate::tier::{IfUnoptimized, Tier};
pub use crate::trials::{judge_trial, trial_count};
pub use crate::worker_pool::{ContenderWorker, WorkerPool};

/// What to do with a plan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Goal {
    /// Check every answer, and time the right ones.
    Measure,
    /// Check every answer, and time nothing.
    Check,
    /// Go on with the open cases of this report of the same plan. See [`Report::can_keep_measuring`].
    KeepMeasuring(Box<Report>),
}

/// Measures the plan. See [`pursue`].
pub async fn run(
    plan: &Plan,
    host: &impl Host,
    cancel: impl Future<Output = ()>,
    on_update: impl FnMut(&Report, &Progress),
) -> Report {
    pursue(Goal::Measure, plan, host, cancel, on_update).await
}

/// Goes on until the goal is reached, the suite's time limit is, or `cancel` resolves.
///
/// Each update is the report of the run if it stopped there. Updates come between blocks.
pub async fn pursue(
    goal: Goal,
    plan: &Plan,
    host: &impl Host,
    cancel: impl Future<Output = ()>,
    mut on_update: impl FnMut(&Report, &Progress),
) -> Report {
    let continues = matches!(goal, Goal::KeepMeasuring(_));
    let report = match goal {
        Goal::KeepMeasuring(report) => LiveReport::reopen(*report),
        Goal::Measure | Goal::Check => {
            let mut report = LiveReport::new(plan, host.environment(), host.timestamp());
            (report.answers_only, report.stability) = (matches!(goal, Goal::Check), trials::pending(plan));
            report
        }
    };
    let mut driver = Driver::new(plan, host, report, &mut on_update);
    let ends_at_s = driver.ends_at_s;
    let time_is_up =
        async { if ends_at_s.is_finite() { host.alarm(ends_at_s).await } else { pending().await } };
    let ending = match select(select(pin!(cancel), pin!(time_is_up)), pin!(driver.drive(continues))).await {
        Either::Left((Either::Left(_), _)) => Some(WarningKind::Cancelled),
        Either::Left((Either::Right(_), _)) => None,
        Either::Right((outcome, _)) => outcome.err().map(WarningKind::Stopped),
    };
    driver.into_report(ending)
}
