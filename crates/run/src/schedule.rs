//! The loop over replicates, which keeps the report up to date.

use futures_util::future::join_all;
use tensormark_report::stats::{LOOKS, Rule, SampleStatistics, median};
use tensormark_report::{LiveReport, Report, Status, WarningKind};
use tensormark_suite::Plan;
use tensormark_suite::support::unsupported_reason;

use crate::entry::{Entry, Outputs};
use crate::first_check::admit;
use crate::pace::{ADMISSION_S, Pace, WINDOW_BYTES, WINDOW_CASES};
use crate::replicate::{Replicate, Spoiled};
use crate::tier::TierWatch;
use crate::timing::Sample;
use crate::{Crew, Host, Module, Progress, Worker, WorkerError, ceilings, own_failure, trials};

const PAUSE_POLL_S: f64 = 0.1;
/// A typical spread between replicates above this means that something else is using the machine.
const BUSY_SPREAD: f64 = 0.08;

pub(super) struct Schedule<'a, L, F> {
    plan: &'a Plan,
    host: &'a L,
    on_update: F,
    rule: Rule,
    report: LiveReport,
    progress: Progress,
    started_s: f64,
    window: Vec<Entry>,
    /// Cases before this one have been admitted.
    next_case: usize,
    dropped_replicates: u32,
    out_of_budget: usize,
    tier: TierWatch,
}

impl<'a, L: Host, F: FnMut(&Report, &Progress)> Schedule<'a, L, F> {
    pub fn new(plan: &'a Plan, host: &'a L, on_update: F) -> Self {
        let mut report = LiveReport::new(plan, host.environment(), host.timestamp());
        report.stability = trials::pending(plan);
        Self {
            plan,
            host,
            on_update,
            rule: report.rule(),
            progress: Progress {
                changed_trials: (0..report.stability.len()).collect(),
                ..Progress::default()
            },
            report,
            started_s: host.now_s(),
            window: Vec::new(),
            next_case: 0,
            dropped_replicates: 0,
            out_of_budget: 0,
            tier: TierWatch::default(),
        }
    }

    /// An error says why the run cannot go on.
    pub async fn drive(&mut self) -> Result<(), String> {
        self.publish();
        while !self.window.is_empty() || self.next_case < self.plan.cases.len() {
            self.wait_out_pauses(true).await?;
            self.replicate().await?;
            self.publish();
        }
        if self.plan.cases.iter().any(|case| case.sweep.is_some()) {
            self.measure_ceilings().await?;
        }
        if self.plan.suite.stability.is_some() {
            self.run_trials().await?;
        }
        Ok(())
    }

    async fn measure_ceilings(&mut self) -> Result<(), String> {
        loop {
            self.wait_out_pauses(true).await?;
            let measured =
                ceilings::measure(self.host, &self.report).await.map_err(|error| error.to_string())?;
            if self.tier.has_held(self.host).await? {
                self.report.environment.ceilings = Some(measured);
                return Ok(());
            }
        }
    }

    async fn run_trials(&mut self) -> Result<(), String> {
        self.wait_out_pauses(false).await?;
        let mut crew = Crew::of_modules(self.plan, self.host, Module::for_trials);
        trials::run(self.plan, &mut crew, |index, result| {
            self.report.stability[index] = result;
            self.progress.changed_trials.push(index);
            self.publish();
        })
        .await?;
        self.note_modules(&crew);
        Ok(())
    }

    pub fn into_report(mut self, ending: Option<WarningKind>) -> Report {
        for entry in std::mem::take(&mut self.window) {
            entry.outputs.put_back(&mut self.report.cases[entry.case]);
        }
        self.warn_of_noise();
        let ending = ending.or_else(|| own_failure::warning(&self.report));
        self.report.elapsed_s = self.host.now_s() - self.started_s;
        self.report.end(ending)
    }

    async fn wait_out_pauses(&mut self, will_time: bool) -> Result<(), String> {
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

    async fn replicate(&mut self) -> Result<(), String> {
        let interruptions = self.host.interruptions();
        let mut crew = Crew::new(self.plan, self.host);
        let pace = self.pace(&mut crew).await;
        crew.require_code()?;
        self.fill_window(&pace, &mut crew).await?;
        self.note_modules(&crew);

        let replicate = Replicate { plan: self.plan, pace, host: self.host, interruptions };
        let mut outcome = replicate.run(&mut crew, &mut self.window).await;
        crew.require_code()?;
        drop(crew);
        if self.window.iter().any(|entry| !entry.seats.is_empty()) && !self.tier.has_held(self.host).await? {
            outcome = Err(vec![Spoiled::Interrupted]);
        }
        let sampled = outcome.is_ok();
        match outcome {
            Ok(samples) => self.record(samples),
            Err(spoiled) => self.discard(spoiled),
        }
        for entry in &mut self.window {
            self.report.conclude_case(entry.case);
            let row = &self.report.cases[entry.case];
            if sampled {
                self.out_of_budget += entry.release(row, &self.rule, &pace);
            }
            self.progress.changed.push(entry.case);
        }
        if self.out_of_budget > 0 {
            self.report
                .warn(WarningKind::BudgetSpent { results: self.out_of_budget, budget_s: pace.budget_s });
        }
        for entry in self.window.extract_if(.., |entry| entry.seats.is_empty()) {
            entry.outputs.put_back(&mut self.report.cases[entry.case]);
            self.report.finish_case(entry.case);
        }
        Ok(())
    }

    /// Measures the clock's tick, in the first workers that start.
    async fn pace(&mut self, crew: &mut Crew<'_, L>) -> Pace {
        let (plan, environment) = (self.plan, &mut self.report.environment);
        if environment.clock_tick_ns == 0.0 {
            let can_run = |index| {
                plan.cases.iter().any(|case| unsupported_reason(&plan.contenders[index], case).is_none())
            };
            let members = crew.members.iter_mut().filter(|member| can_run(member.contender));
            let ticks =
                join_all(members.map(|member| member.ask(async |worker| worker.tick_ns().await))).await;
            environment.clock_tick_ns = ticks.into_iter().flatten().reduce(f64::min).unwrap_or(0.0);
        }
        let (tick_ns, isolated) = (environment.clock_tick_ns, environment.cross_origin_isolated);
        let pace = Pace::new(&plan.suite.benchmark, environment);
        if pace.is_coarse() {
            self.report.warn(WarningKind::CoarseClock { tick_ns, isolated });
        }
        pace
    }

    async fn fill_window(&mut self, pace: &Pace, crew: &mut Crew<'_, L>) -> Result<(), String> {
        let (plan, began_s) = (self.plan, self.host.now_s());
        let bytes =
            |case: usize| plan.contenders.iter().map(|it| plan.cases[case].bytes(it.dtype)).sum::<u64>();
        while self.next_case < plan.cases.len() && self.host.pause().is_none() {
            let case = self.next_case;
            let held: u64 = self.window.iter().map(|entry| bytes(entry.case)).sum();
            let has_room = self.window.len() < WINDOW_CASES && held + bytes(case) <= WINDOW_BYTES;
            let has_time = !self.is_first_replicate() || self.host.now_s() - began_s < ADMISSION_S;
            if !(self.window.is_empty() || has_room && has_time) {
                break;
            }
            self.next_case += 1;
            let row = &mut self.report.cases[case];
            let admitted = admit(case, row, plan, pace, self.host, crew).await;
            let (seats, cause) = match admitted {
                Ok(seats) => (seats, own_failure::cause_in(row)),
                Err(WorkerError::Unavailable(cause)) => return Err(cause),
                Err(error) => (Vec::new(), Some(error.to_string())),
            };
            cause.iter().for_each(|cause| own_failure::abandon(row, cause));
            crew.require_code()?;
            let seats = if cause.is_some() { Vec::new() } else { seats };
            self.window.push(Entry { case, seats, outputs: Outputs::take(row) });
        }
        Ok(())
    }

    fn is_first_replicate(&self) -> bool {
        self.progress.share == 0.0
    }

    fn note_modules(&mut self, crew: &Crew<'_, L>) {
        let known = &mut self.report.environment.modules;
        for module in crew.members.iter().flat_map(|member| &member.module) {
            if !known.contains(module) {
                known.push(module.clone());
            }
        }
    }

    fn record(&mut self, samples: Vec<Option<Sample>>) {
        let seats = self.window.iter_mut().flat_map(|entry| &mut entry.seats);
        for (seat, sample) in seats.zip(samples) {
            let Some(sample) = sample else { continue };
            let result = &mut self.report.cases[seat.case].results[seat.contender];
            seat.record(&sample, result);
        }
    }

    fn discard(&mut self, spoiled: Vec<Spoiled>) {
        if spoiled.iter().any(|why| matches!(why, Spoiled::Interrupted)) {
            self.dropped_replicates += 1;
            self.report.warn(WarningKind::Interrupted { replicates: self.dropped_replicates });
        }
        for why in spoiled {
            let (case, contender, status, message) = match why {
                Spoiled::Interrupted => continue,
                Spoiled::Failed { case, contender, fault } => {
                    (case, contender, fault.status(), fault.to_string())
                }
                Spoiled::Wrong { case, contender, message } => (case, contender, Status::Wrong, message),
            };
            let is_ours = status == Status::NotRun;
            if is_ours {
                own_failure::abandon(&mut self.report.cases[case], &message);
            }
            self.report.cases[case].results[contender].end(status, message);
            for entry in self.window.iter_mut().filter(|entry| entry.case == case) {
                entry.seats.retain(|seat| seat.contender != contender && !is_ours);
            }
        }
    }

    fn warn_of_noise(&mut self) {
        /// Turns a median absolute deviation into a normal distribution's standard deviation.
        const MAD_TO_SPREAD: f64 = 1.4826;
        let samples =
            self.report.cases.iter().flat_map(|case| &case.results).map(|result| result.ok_samples());
        let statistics = samples.filter(|samples| samples.len() >= LOOKS[0]).map(SampleStatistics::of);
        let spread = median(statistics.map(|it| MAD_TO_SPREAD * it.mad_ns / it.median_ns));
        if spread > BUSY_SPREAD {
            self.report.warn(WarningKind::Noisy { spread_percent: spread * 100.0 });
        }
    }

    fn publish(&mut self) {
        let finished = self.next_case - self.window.len();
        // Most cases end within the first few looks, but any may run to the last.
        let part = |entry: &Entry| 1.0 - 0.88f64.powi(entry.replicates() as i32);
        let done = finished as f64 + self.window.iter().map(part).sum::<f64>();
        // The stability trials together count as one case.
        let trials = &self.report.stability;
        let ended =
            trials.iter().filter(|trial| !matches!(trial.status, Status::Waiting | Status::Unsupported));
        let supported = trials.iter().filter(|trial| trial.status != Status::Unsupported).count();
        let done = done + ended.count() as f64 / supported.max(1) as f64;
        let all = self.plan.cases.len() + usize::from(supported > 0);
        self.progress.share = self.progress.share.max(done / all.max(1) as f64);
        self.progress.finished_cases = finished;
        self.report.elapsed_s = self.host.now_s() - self.started_s;

        (self.on_update)(&self.report, &self.progress);
        self.progress.changed.clear();
        self.progress.changed_trials.clear();
    }
}
