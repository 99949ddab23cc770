//! The hunt itself: try cases, shrink what is new, and count what is known.

use std::pin::pin;

use futures_util::future::{Either, select};
use serde::{Deserialize, Serialize};
use tensormark_run::{Host, Pause};
use tensormark_suite::DType;

use crate::cause::Cause;
use crate::engine_pool::{EnginePool, Failure};
use crate::shrink::shrink;
use crate::{HuntFinding, HuntReport, random_cases};

const UPDATE_EVERY_S: f64 = 0.25;
/// Past this share of the time so far, only a failure unlike any other is shrunk.
const SHRINKING_SHARE: f64 = 0.3;
/// The last failure may take this much longer to shrink.
const OVERTIME_S: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HuntOptions {
    pub seconds: f64,
    pub seed: u64,
}

impl Default for HuntOptions {
    fn default() -> Self {
        Self { seconds: 60.0, seed: 0 }
    }
}

/// Runs until the time is up or `cancel` completes, and keeps what it has found either way.
pub async fn hunt(
    options: &HuntOptions,
    host: &impl Host,
    cancel: impl Future<Output = ()>,
    mut on_update: impl FnMut(&HuntReport),
) -> HuntReport {
    // So that the page holds one copy of the search for all its callers.
    let on_update: &mut dyn FnMut(&HuntReport) = &mut on_update;
    // The findings become a suite, whose seed must fit a TOML integer.
    let seed = options.seed & i64::MAX.cast_unsigned();
    let report = HuntReport { seed, environment: host.environment(), ..HuntReport::default() };
    let mut search = Search { host, report, causes: Vec::new(), started_s: host.now_s(), shrinking_s: 0.0 };
    let outcome = match select(pin!(cancel), pin!(search.run(options.seconds, on_update))).await {
        Either::Left(_) => None,
        Either::Right((outcome, _)) => Some(outcome),
    };
    search.report.error = match outcome {
        Some(outcome) => outcome.err(),
        None if search.report.cases > 0 => None,
        None if host.pause() == Some(Pause::OtherTab) => {
            Some("it was cancelled while it waited for another tab's run".into())
        }
        None => Some("it was cancelled before its first case".into()),
    };
    HuntReport { elapsed_s: search.elapsed_s(), ..search.report }
}

struct Search<'a, L> {
    host: &'a L,
    report: HuntReport,
    /// One per finding, with the size of its case.
    causes: Vec<(Cause, u64)>,
    started_s: f64,
    shrinking_s: f64,
}

impl<L: Host> Search<'_, L> {
    fn elapsed_s(&self) -> f64 {
        self.host.now_s() - self.started_s
    }

    async fn run(&mut self, seconds: f64, mut on_update: impl FnMut(&HuntReport)) -> Result<(), String> {
        // Hunting would disturb the other tab's timing.
        while self.host.pause() == Some(Pause::OtherTab) {
            self.host.sleep(UPDATE_EVERY_S).await;
        }
        let mut engines = EnginePool::open(self.host, self.report.seed, &mut self.report.environment).await?;
        self.started_s = self.host.now_s();
        for case in random_cases(self.report.seed) {
            let is_safe =
                |engine| !self.causes.iter().any(|(cause, _)| cause.would_end_worker(engine, &case));
            if let Some(failures) = engines.failures(&case, is_safe).await? {
                self.report.cases += 1;
                for failure in failures {
                    self.record(&mut engines, failure, self.started_s + seconds + OVERTIME_S).await?;
                }
            }
            let elapsed_s = self.elapsed_s();
            if elapsed_s >= self.report.elapsed_s + UPDATE_EVERY_S {
                self.report.elapsed_s = elapsed_s;
                on_update(&self.report);
            }
            if elapsed_s >= seconds || seconds.is_nan() {
                break;
            }
        }
        Ok(())
    }

    async fn record(
        &mut self,
        engines: &mut EnginePool<'_, L>,
        failure: Failure,
        deadline_s: f64,
    ) -> Result<(), String> {
        let hurried = self.shrinking_s > SHRINKING_SHARE * self.elapsed_s();
        let find = |test: fn(&Cause, &Failure) -> bool| {
            self.causes.iter().position(|(cause, _)| test(cause, &failure))
        };
        if let Some(known) = find(Cause::explains).or_else(|| find(Cause::may_explain).filter(|_| hurried)) {
            self.report.findings[known].failures += 1;
            return Ok(());
        }

        let before_s = self.host.now_s();
        let shrunk = shrink(engines, self.host, failure, deadline_s).await?;
        self.shrinking_s += self.host.now_s() - before_s;
        let bytes = shrunk.case.case.bytes(DType::F32);
        let finding = |failures| HuntFinding {
            contender: shrunk.case.contender(shrunk.engine),
            case: shrunk.case.spec.clone(),
            status: shrunk.status,
            message: shrunk.message.clone(),
            failures,
        };
        match self.causes.iter_mut().position(|(cause, _)| cause.absorb(&shrunk)) {
            Some(known) => {
                let (kept, (_, kept_bytes)) = (&mut self.report.findings[known], &mut self.causes[known]);
                kept.failures += 1;
                if bytes < *kept_bytes {
                    (*kept, *kept_bytes) = (finding(kept.failures), bytes);
                }
            }
            None => {
                self.causes.push((Cause::of(&shrunk), bytes));
                self.report.findings.push(finding(1));
            }
        }
        Ok(())
    }
}
