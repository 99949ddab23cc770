//! The schedule of replicates.
//!
//! A window of cases is in play at a time. Each replicate starts fresh workers, admits new cases
//! while there is room, warms and times every case in the window, and retires what is decided.
//!
//! It must not know the browser, any engine's library, or how results are worded.

mod cast_share;
mod ceilings;
mod crew;
mod entry;
mod first_check;
mod host;
mod later_check;
mod own_failure;
mod pace;
mod replicate;
mod schedule;
mod tier;
mod timing;
mod trials;
mod warm_up;
mod worker_handle;

use std::pin::pin;

pub use crew::{Crew, Member};
pub use first_check::{FirstCheck, FirstOutput, first_check};
use futures_util::future::{Either, select};
pub use host::{Host, Module, Pause, SET_UP_LIMIT_S, Worker, WorkerError};
use schedule::Schedule;
use serde::{Deserialize, Serialize};
use tensormark_report::{Report, WarningKind};
use tensormark_suite::Plan;
pub use tier::{IfUnoptimized, Tier};
pub use trials::{judge_trial, trial_count};
use worker_handle::WorkerHandle;

/// Where a run stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// From 0 to 1. It never falls.
    pub share: f64,
    pub finished_cases: usize,
    /// The cases whose rows differ from the last update's.
    pub changed: Vec<usize>,
    /// The same for the stability trials. The first update names them all.
    pub changed_trials: Vec<usize>,
    pub pause: Option<Pause>,
}

/// Runs the plan until it is done or `cancel` resolves.
///
/// Each update is the report of the run if it stopped there. Updates come while nothing is timed.
pub async fn run(
    plan: &Plan,
    host: &impl Host,
    cancel: impl Future<Output = ()>,
    on_update: impl FnMut(&Report, &Progress),
) -> Report {
    let mut schedule = Schedule::new(plan, host, on_update);
    let ending = match select(pin!(cancel), pin!(schedule.drive())).await {
        Either::Left(_) => Some(WarningKind::Cancelled),
        Either::Right((outcome, _)) => outcome.err().map(WarningKind::Stopped),
    };
    schedule.into_report(ending)
}
