//! The state of a run: its report, its pauses and its updates.

use std::collections::HashMap;

use tensormark_report::stats::{LOOKS, median};
use tensormark_report::{LiveReport, ModuleReport, Report, Status, WarningKind};
use tensormark_suite::Plan;

use crate::kept_outputs::KeptOutputs;
use crate::progress::PassProgress;
use crate::tier::TierWatch;
use crate::{Host, Progress, own_failure};

const PAUSE_POLL_S: f64 = 0.1;
/// A typical spread between blocks above this means that something else is using the machine.
const BUSY_SPREAD: f64 = 0.2;
/// Of a time limit, for making the report.
const WRAP_UP_S: f64 = 0.1;

/// Not generic, so that the page holds one copy of a run's code for all its callers.
type OnUpdate<'a> = &'a mut dyn FnMut(&Report, &Progress);

pub(super) struct Driver<'a, H> {
    pub plan: &'a Plan,
    pub host: &'a H,
    pub report: LiveReport,
    pub pass: PassProgress,
    pub tier: TierWatch,
    /// By case and contender, of the outputs that were judged right.
    pub digests: HashMap<(usize, usize), u64>,
    pub kept_outputs: HashMap<usize, KeptOutputs>,
    pub progress: Progress,
    pub started_s: f64,
    /// Infinite without a time limit.
    pub ends_at_s: f64,
    pub published_s: f64,
    /// How often timing was thrown away and repeated.
    interruptions: u32,
    /// Of the run that this one continues.
    earlier_s: f64,
    on_update: OnUpdate<'a>,
}

impl<'a, H: Host> Driver<'a, H> {
    pub fn new(plan: &'a Plan, host: &'a H, report: LiveReport, on_update: OnUpdate<'a>) -> Self {
        let (started_s, limit_s) = (host.now_s(), plan.suite.benchmark.time_limit_s.unwrap_or(f64::INFINITY));
        Self {
            plan,
            host,
            pass: PassProgress::default(),
            tier: TierWatch::default(),
            digests: HashMap::new(),
            kept_outputs: HashMap::new(),
            progress: Progress {
                changed_trials: (0..report.stability.len()).collect(),
                ..Progress::default()
            },
            started_s,
            ends_at_s: started_s + limit_s - WRAP_UP_S,
            published_s: started_s,
            interruptions: 0,
            earlier_s: report.elapsed_s,
            report,
            on_update,
        }
    }

    pub fn into_report(mut self, ending: Option<WarningKind>) -> Report {
        for (case, outputs) in self.kept_outputs.drain() {
            outputs.put_back(&mut self.report.cases[case]);
        }
        self.warn_of_noise();
        self.report.withdraw_forecast();
        let is_waiting = self.report.stability.iter().any(|trial| trial.status == Status::Waiting);
        let is_unfinished = is_waiting || self.report.cases.iter().any(|case| !case.finished);
        let limit_s = self.plan.suite.benchmark.time_limit_s;
        let out_of_time = limit_s.filter(|_| is_unfinished).map(|limit_s| WarningKind::OutOfTime { limit_s });
        let ending = ending.or(out_of_time).or_else(|| own_failure::warning(&self.report));
        self.report.elapsed_s = self.elapsed_s();
        self.report.end(ending)
    }

    pub async fn wait_out_pauses(&mut self, will_time: bool) -> Result<(), String> {
        loop {
            let pause = match self.host.pause() {
                None if will_time => {
                    self.tier.pause(self.host, &mut self.report).await?.or(self.host.pause())
                }
                pause => pause,
            };
            if pause != self.progress.pause {
                self.progress.pause = pause;
                self.publish();
            }
            if pause.is_none() {
                return Ok(());
            }
            self.host.sleep(PAUSE_POLL_S).await;
        }
    }

    pub fn note_interruption(&mut self) {
        self.interruptions += 1;
        self.report.warn(WarningKind::Interrupted { times: self.interruptions });
    }

    pub fn note_modules<'m>(&mut self, modules: impl IntoIterator<Item = &'m ModuleReport>) {
        let known = &mut self.report.environment.modules;
        for module in modules {
            if !known.contains(module) {
                known.push(module.clone());
            }
        }
    }

    /// Nothing more is measured in this case, unless a later pass opens it again.
    pub fn finish_case(&mut self, case: usize) {
        if let Some(outputs) = self.kept_outputs.remove(&case) {
            outputs.put_back(&mut self.report.cases[case]);
        }
        self.report.finish_case(case);
        self.pass.changed.insert(case);
    }

    pub fn publish(&mut self) {
        let now_s = self.host.now_s();
        let left_s = self.pass.seconds_left(now_s).map(|left_s| left_s.min(self.ends_at_s - now_s).max(0.0));
        (self.published_s, self.report.elapsed_s) = (now_s, self.elapsed_s());
        self.progress.advance(&self.report, now_s - self.started_s, left_s);
        self.progress.changed = std::mem::take(&mut self.pass.changed).into_iter().collect();
        (self.on_update)(&self.report, &self.progress);
        self.progress.changed_trials.clear();
    }

    fn elapsed_s(&self) -> f64 {
        self.earlier_s + self.host.now_s() - self.started_s
    }

    fn warn_of_noise(&mut self) {
        /// Turns a median absolute deviation into a normal distribution's standard deviation.
        const MAD_TO_SPREAD: f64 = 1.4826;
        let results = self.report.cases.iter().flat_map(|case| &case.results);
        let sampled = results.filter(|result| result.ok_samples().len() >= LOOKS[0]);
        let spread = median(sampled.filter_map(|it| Some(MAD_TO_SPREAD * it.mad_ns()? / it.median_ns?)));
        if spread > BUSY_SPREAD {
            self.report.warn(WarningKind::Noisy { spread_percent: spread * 100.0 });
        }
    }
}
