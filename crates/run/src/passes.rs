//! The order of a run's work: passes over the groups of cases, then the ceilings and the stability trials.

use tensormark_report::WarningKind;

use crate::driver::Driver;
use crate::progress::PassProgress;
use crate::schedule::{Effort, Group, groups};
use crate::{Host, Module, WorkerPool, ceilings, trials};

/// What "keep measuring" gives each open case.
const FURTHER_S: f64 = 5.0;
/// Of a time limit, for a sweep's ceilings.
const CEILINGS_S: f64 = 1.0;

impl<H: Host> Driver<'_, H> {
    /// An error says why the run cannot go on.
    pub async fn drive(&mut self, continues: bool) -> Result<(), String> {
        self.publish();
        let is_limited = self.ends_at_s.is_finite();
        let further = Effort::Further { seconds: if is_limited { f64::INFINITY } else { FURTHER_S } };
        if continues {
            return self.reopening_pass(further).await;
        }
        // They are quick, and the cases may take all the time that there is.
        self.run_trials().await?;
        let groups = groups(self.plan, 0..self.plan.cases.len());
        match (is_limited && !self.report.answers_only, groups.len()) {
            (false, _) => self.first_pass(&groups, Effort::Usual).await?,
            (true, ..=1) => self.first_pass(&groups, further).await?,
            (true, _) => {
                self.first_pass(&groups, Effort::FirstLook).await?;
                self.reopening_pass(further).await?;
            }
        }
        if self.wants_ceilings() {
            self.measure_ceilings().await?;
        }
        Ok(())
    }

    async fn first_pass(&mut self, groups: &[Group], effort: Effort) -> Result<(), String> {
        self.begin_pass(groups);
        self.pass.is_first_look = matches!(effort, Effort::FirstLook);
        for group in groups {
            self.pass.started_cases += group.cases.len();
            let (cases, compiled) = self.check_group(group).await?;
            self.time_group(group, cases, compiled, effort, self.timing_ends_at_s()).await?;
        }
        Ok(())
    }

    /// Over the cases that more blocks could still change. Each group gets its share of the time left.
    async fn reopening_pass(&mut self, effort: Effort) -> Result<(), String> {
        let groups = groups(self.plan, self.report.open_cases());
        self.begin_pass(&groups);
        for group in &groups {
            let share = group.cases.len() as f64 / (self.pass.cases - self.pass.started_cases) as f64;
            self.pass.started_cases += group.cases.len();
            let (now_s, cases) = (self.host.now_s(), self.reopen(group));
            let deadline_s = now_s + share * (self.timing_ends_at_s() - now_s);
            self.time_group(group, cases, Vec::new(), effort, deadline_s).await?;
        }
        Ok(())
    }

    fn begin_pass(&mut self, groups: &[Group]) {
        let cases = groups.iter().map(|group| group.cases.len()).sum();
        self.pass = PassProgress { began_s: self.host.now_s(), cases, ..PassProgress::default() };
    }

    fn wants_ceilings(&self) -> bool {
        !self.report.answers_only && self.plan.cases.iter().any(|case| case.sweep.is_some())
    }

    fn timing_ends_at_s(&self) -> f64 {
        self.ends_at_s - if self.wants_ceilings() { CEILINGS_S } else { 0.0 }
    }

    /// Warns as soon as the cases checked so far show that not every case will get a time.
    pub fn forecast(&mut self) {
        /// A first look's calls, with those of the checks and of the warm-up.
        const CALLS: f64 = 12.0;
        const WARM_UP_S: f64 = 1.5;
        let Some(limit_s) = self.plan.suite.benchmark.time_limit_s else { return };
        let checked: Vec<_> = self.report.cases.iter().filter(|case| case.has_been_checked()).collect();
        let waiting = checked.iter().filter(|case| !case.finished).flat_map(|case| &case.results);
        // A first call runs unoptimized code, at about half the speed.
        let timing_s = waiting.filter_map(|result| result.first_call_ns).sum::<f64>() / 2e9 * CALLS;
        let so_far_s = self.host.now_s() - self.started_s + timing_s;
        // One slow case says little about the others, so they count only once several have been seen.
        let unseen = (self.plan.cases.len() - checked.len()) as f64 * f64::from(checked.len() >= 3);
        let needs_s = so_far_s * (1.0 + unseen / checked.len().max(1) as f64) + WARM_UP_S;
        if needs_s > limit_s && !self.report.answers_only {
            self.report.warn(WarningKind::TooLittleTime { limit_s, needs_s });
        }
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
        if self.plan.suite.stability.is_none() {
            return Ok(());
        }
        self.wait_out_pauses(false).await?;
        let mut pool = WorkerPool::new(self.host, self.plan.contenders.iter().map(Module::for_trials));
        trials::run(self.plan, &mut pool, |index, result| {
            self.report.stability[index] = result;
            self.progress.changed_trials.push(index);
            self.publish();
        })
        .await?;
        self.note_modules(pool.workers.iter().flat_map(|worker| &worker.module));
        Ok(())
    }
}
