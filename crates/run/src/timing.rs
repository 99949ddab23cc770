//! Carries out a group's schedule on its compiled copies, through pauses and failures.

use tensormark_protocol::Task;
use tensormark_report::stats::Verdict;
use tensormark_report::{CaseReport, Status, WarningKind};

use crate::budget::Budget;
use crate::copies::{Copies, Failure};
use crate::driver::Driver;
use crate::kept_outputs::KeptOutputs;
use crate::later_check::fault_of_a_later_call;
use crate::schedule::{
    Action, ActiveCase, BatchSizing, ContenderState, Effort, Group, Job, Schedule, Settings,
};
use crate::{Host, WorkerError, cast_share, own_failure};

/// The least time between updates, since the page draws while timing goes on.
pub const UPDATE_S: f64 = 0.4;
/// Of a deadline, beyond the later calls that must still be checked.
const CLOSING_S: f64 = 0.15;

impl<H: Host> Driver<'_, H> {
    /// `compiled` holds what the first check compiled, by contender.
    pub async fn time_group(
        &mut self,
        group: &Group,
        mut cases: Vec<ActiveCase>,
        mut compiled: Vec<Option<H::Compiled>>,
        effort: Effort,
        deadline_s: f64,
    ) -> Result<(), String> {
        let calls_s = cases.iter().flat_map(|case| &case.contenders).map(|it| it.call_ns / 1e9).sum::<f64>();
        let deadline_s = deadline_s - 2.0 * calls_s - CLOSING_S;
        while !cases.is_empty() {
            self.wait_out_pauses(true).await?;
            let before: Vec<_> = cases.iter().map(|case| self.open_case(case.case)).collect();
            let settings = Settings {
                sizing: BatchSizing::new(&self.plan.suite.benchmark, &self.report.environment),
                effort,
                live_copies: group.live_copies(),
                patience_s: self.host.compiler_patience_s(),
                deadline_s,
                seed: self.host.entropy(),
            };
            let mut contenders: Vec<_> =
                cases.iter().flat_map(|it| &it.contenders).map(|it| it.contender).collect();
            contenders.sort_unstable();
            contenders.dedup();
            let first = std::mem::take(&mut compiled);
            let mut copies = Copies::new(self.plan, self.host, contenders, first, group.live_copies());
            let mut schedule = Schedule::new(settings, cases.clone(), &self.report);
            let has_held = self.follow(&mut schedule, &mut copies).await;
            self.note_modules(&copies.modules);
            // Code that lost its optimization may have been timed, so what is unfinished starts again.
            if has_held == Ok(false) {
                for (case, row) in cases.iter().zip(before) {
                    if !self.report.cases[case.case].finished {
                        self.report.cases[case.case] = row;
                        self.pass.changed.insert(case.case);
                    }
                }
            }
            cases.retain(|case| !self.report.cases[case.case].finished);
            if !has_held? {
                self.note_interruption();
            }
        }
        self.pass.group_left_s = Some(0.0);
        self.publish();
        Ok(())
    }

    /// Returns the row as it is before this pass's blocks.
    fn open_case(&mut self, case: usize) -> CaseReport {
        self.report.reopen_case(case);
        self.pass.changed.insert(case);
        let row = &mut self.report.cases[case];
        self.kept_outputs.entry(case).or_insert_with(|| KeptOutputs::take(row));
        row.clone()
    }

    /// Returns false as soon as the browser is found to have stopped optimizing.
    async fn follow(&mut self, schedule: &mut Schedule, copies: &mut Copies<'_, H>) -> Result<bool, String> {
        // They count as finished only once the browser is known to have kept optimizing.
        let mut done = Vec::new();
        let mut has_shown_a_time = false;
        loop {
            if self.host.pause().is_some() {
                self.note_interruption();
                self.wait_out_pauses(true).await?;
            }
            let action = schedule.next(self.host.now_s(), &mut self.report);
            let (is_over, mut is_news) = (matches!(action, Action::Done), false);
            match action {
                Action::Run(job) => is_news = self.run_job(&job, schedule, copies).await?,
                Action::Rest(seconds) => self.host.sleep(seconds).await,
                Action::Release { case, copy, contenders } => {
                    for state in contenders {
                        if let Err(failure) = self.release(case, copy, &state, copies).await {
                            self.fail(case, copy, failure, schedule, copies).await?;
                        }
                    }
                }
                Action::Finish { case } => done.push(case),
                Action::Done => {}
            }
            let is_first = is_news && !std::mem::replace(&mut has_shown_a_time, true);
            if is_over || is_first || self.host.now_s() >= self.published_s + UPDATE_S {
                if has_shown_a_time && !self.tier.has_held(self.host).await? {
                    return Ok(false);
                }
                done.drain(..).for_each(|case| self.finish_case(case));
                if is_over {
                    return Ok(true);
                }
                self.pass.group_left_s = Some(schedule.seconds_left(self.host.now_s(), &self.report));
                self.publish();
            }
        }
    }

    /// Returns whether a row has new figures.
    async fn run_job(
        &mut self,
        job: &Job,
        schedule: &mut Schedule,
        copies: &mut Copies<'_, H>,
    ) -> Result<bool, String> {
        let interruptions = self.host.interruptions();
        let outcome = copies.run(job).await;
        if self.host.interruptions() != interruptions {
            // The schedule gives the job again.
            self.note_interruption();
            if let Err(Failure { error, .. }) = outcome {
                self.lose_thread(job.copy, &error, schedule, copies).await;
            }
            return self.wait_out_pauses(true).await.map(|()| false);
        }
        let is_news = match outcome {
            Ok(times) => schedule.record(job, &times, &mut self.report),
            Err(failure) => {
                return self.fail(job.case, job.copy, failure, schedule, copies).await.map(|()| false);
            }
        };
        self.pass.changed.extend(is_news.then_some(job.case));
        Ok(is_news)
    }

    /// In the instance that was timed last: judges one more call, and times a bridged contender's parts.
    async fn release(
        &mut self,
        case: usize,
        copy: usize,
        state: &ContenderState,
        copies: &mut Copies<'_, H>,
    ) -> Result<(), Failure> {
        let (plan, host, contender, slot) = (self.plan, self.host, state.contender, case as u32);
        let (sizing, budget) =
            (BatchSizing::new(&plan.suite.benchmark, &self.report.environment), Budget::of(&plan.suite));
        if self.report.cases[case].results[contender].status != Status::Ok {
            return Ok(());
        }
        let row = &self.report.cases[case];
        let is_undecided = row.results.iter().any(|result| result.verdict == Some(Verdict::Undecided));
        let is_owed = Some(row.results[contender].timed_calls) < plan.suite.benchmark.iterations;
        if sizing.has_spent(state) && row.cut_short && (is_undecided || is_owed) {
            self.report.warn(WarningKind::BudgetSpent { budget_s: sizing.budget_s });
        }
        let (worker, failed) = (copies.worker(copy, case, contender).await?, Failure::of(contender));
        let (task, digest) = (Task::of(plan, case, contender), self.digests.get(&(case, contender)));
        let fault = fault_of_a_later_call(host, plan, worker, slot, task, digest.copied().unwrap_or(0));
        let result = &mut self.report.cases[case].results[contender];
        if let Some(fault) = fault.await.map_err(&failed)? {
            result.end(Status::Wrong, fault);
            self.report.conclude_case(case);
            return Ok(());
        }
        result.p95_ns = state.p95_ns().or(result.p95_ns);
        if plan.contenders[contender].is_bridged() && result.cast_share.is_none() {
            let share = cast_share::measure(host, worker, slot, state.call_ns, &sizing, budget);
            result.cast_share = share.await.map_err(failed)?;
        }
        Ok(())
    }

    async fn fail(
        &mut self,
        case: usize,
        copy: usize,
        Failure { contender, error }: Failure,
        schedule: &mut Schedule,
        copies: &mut Copies<'_, H>,
    ) -> Result<(), String> {
        self.lose_thread(copy, &error, schedule, copies).await;
        let row = &mut self.report.cases[case];
        match (&error, contender) {
            (WorkerError::Unavailable(cause), _) => return Err(cause.clone()),
            (WorkerError::Host(_), _) => {
                own_failure::abandon(row, &error.to_string());
                (0..row.results.len()).for_each(|contender| schedule.remove(case, contender));
            }
            (_, Some(contender)) => {
                error.end(&mut row.results[contender]);
                schedule.remove(case, contender);
            }
            // Its batches go one at a time from now on, which will show whose it was.
            (_, None) => {}
        }
        self.report.conclude_case(case);
        self.pass.changed.insert(case);
        Ok(())
    }

    async fn lose_thread(
        &self,
        copy: usize,
        error: &WorkerError,
        schedule: &mut Schedule,
        copies: &mut Copies<'_, H>,
    ) {
        if error.ends_worker() {
            copies.end_thread(copy);
            schedule.lose(copy);
            error.await_termination(self.host).await;
        }
    }
}
