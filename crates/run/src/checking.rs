//! A group's way into play: every contender answers each case once, and only right answers are timed.

use futures_util::future::join_all;
use tensormark_protocol::{CheckResult, Task};
use tensormark_report::{ContenderResult, Status, WarningKind};
use tensormark_suite::support::{unsupported_reason, uses_our_allocator};

use crate::budget::Budget;
use crate::driver::Driver;
use crate::first_check::SLOT;
use crate::kept_outputs::KeptOutputs;
use crate::later_check::fault_of_a_later_call;
use crate::schedule::{ActiveCase, BatchSizing, ContenderState, Group};
use crate::timing::UPDATE_S;
use crate::{FirstCheck, FirstOutput, Host, Worker, WorkerError, WorkerPool, first_check, own_failure};

impl<H: Host> Driver<'_, H> {
    /// Gives the cases to time, and by contender the code that was compiled for the check.
    pub async fn check_group(
        &mut self,
        group: &Group,
    ) -> Result<(Vec<ActiveCase>, Vec<Option<H::Compiled>>), String> {
        let mut pool = WorkerPool::new(self.host, self.plan.contenders.iter().map(Into::into));
        let mut cases = Vec::new();
        for &case in &group.cases {
            self.wait_out_pauses(!self.report.answers_only).await?;
            self.measure_tick(case, &mut pool).await;
            let (mut states, cause) = match self.check_case(case, &mut pool).await {
                Ok(states) => (states, own_failure::cause_in(&self.report.cases[case])),
                Err(WorkerError::Unavailable(cause)) => return Err(cause),
                Err(error) => (Vec::new(), Some(error.to_string())),
            };
            let row = &mut self.report.cases[case];
            cause.iter().for_each(|cause| own_failure::abandon(row, cause));
            pool.require_code()?;
            states.retain(|state| row.results[state.contender].status == Status::Waiting);
            self.kept_outputs.insert(case, KeptOutputs::take(row));
            if self.report.answers_only {
                states
                    .drain(..)
                    .for_each(|state| self.report.cases[case].results[state.contender].status = Status::Ok);
            }
            match states.is_empty() {
                true => self.finish_case(case),
                false => cases.push(ActiveCase::new(case, states, &self.report.cases[case])),
            }
            self.pass.changed.insert(case);
            self.note_modules(pool.workers.iter().flat_map(|worker| &worker.module));
            self.forecast();
            if self.host.now_s() >= self.published_s + UPDATE_S {
                self.publish();
            }
        }
        Ok((cases, pool.into_compiled()))
    }

    /// The contenders that ran every block of these cases, to run more.
    pub fn reopen(&mut self, group: &Group) -> Vec<ActiveCase> {
        let case = |&case: &usize| {
            let row = &self.report.cases[case];
            let state = |contender: usize| ContenderState {
                contender,
                moved_bytes: row.results[contender].moved_bytes.unwrap_or(0),
                call_ns: row.results[contender].median_ns.unwrap_or(0.0),
                ..ContenderState::default()
            };
            ActiveCase::new(case, row.in_every_block().map(state).collect(), row)
        };
        group.cases.iter().map(case).collect()
    }

    async fn measure_tick(&mut self, case: usize, pool: &mut WorkerPool<'_, H>) {
        let (plan, environment) = (self.plan, &mut self.report.environment);
        if environment.clock_tick_ns > 0.0 {
            return;
        }
        let workers = pool.workers.iter_mut().zip(&plan.contenders);
        let able =
            workers.filter(|(_, contender)| unsupported_reason(contender, &plan.cases[case]).is_none());
        let ticks = join_all(able.map(|(worker, _)| worker.ask(async |worker| worker.tick_ns().await))).await;
        environment.clock_tick_ns = ticks.into_iter().flatten().reduce(f64::min).unwrap_or(0.0);
        let (tick_ns, isolated) = (environment.clock_tick_ns, environment.cross_origin_isolated);
        if BatchSizing::new(&plan.suite.benchmark, environment).is_coarse() && !self.report.answers_only {
            self.report.warn(WarningKind::CoarseClock { tick_ns, isolated });
        }
    }

    /// Fills in all of the row but its times. Fails only if the checker does, for then no answer is checked.
    async fn check_case(
        &mut self,
        case: usize,
        pool: &mut WorkerPool<'_, H>,
    ) -> Result<Vec<ContenderState>, WorkerError> {
        let (plan, host, tick_ns) = (self.plan, self.host, self.report.environment.clock_tick_ns);
        let (answers_only, row) = (self.report.answers_only, &mut self.report.cases[case]);
        let (mut places, mut able) = (Vec::new(), Vec::new());
        for (place, (worker, contender)) in pool.workers.iter_mut().zip(&plan.contenders).enumerate() {
            match unsupported_reason(contender, &plan.cases[case]) {
                Some(reason) => row.results[place].end(Status::Unsupported, reason),
                None => {
                    places.push(place);
                    able.push((worker, contender.clone()));
                }
            }
        }
        let FirstCheck { outputs, reply } = first_check(host, &plan.suite, &plan.cases[case], able).await;

        let mut states = Vec::new();
        for (contender, output) in places.into_iter().zip(outputs) {
            let result = &mut row.results[contender];
            match output {
                Ok(FirstOutput { loaded, call_ns, bytes, digest }) => {
                    let (moved_bytes, spent_ns) = (loaded.stored_bytes + bytes, call_ns);
                    (result.stored_bytes, result.notes) = (Some(loaded.stored_bytes), loaded.notes);
                    (result.first_call_ns, result.moved_bytes) = (Some(call_ns), Some(moved_bytes));
                    self.digests.insert((case, contender), digest);
                    let call_ns = call_ns.max(tick_ns);
                    states.push(ContenderState {
                        contender,
                        moved_bytes,
                        call_ns,
                        spent_ns,
                        ..Default::default()
                    });
                }
                Err(error) => error.end(result),
            }
        }
        let reply = reply?;
        row.reference = reply.reference;
        for (state, checked) in states.iter().zip(reply.results) {
            record(checked, &mut row.results[state.contender]);
        }

        let (budget, digests) = (Budget::of(&plan.suite), &self.digests);
        let answered = pool.workers.iter_mut().zip(&mut row.results).enumerate();
        let answered = answered.filter(|(_, (_, result))| result.first_call_ns.is_some());
        join_all(answered.map(async |(place, (worker, result))| {
            let is_visible = uses_our_allocator(plan.contenders[place].engine);
            if is_visible && plan.suite.benchmark.enable_memory_profiling {
                match worker.ask(async |worker| worker.peak_bytes(SLOT, budget.limit_s(0.0)).await).await {
                    Ok(bytes) => result.peak_bytes = Some(bytes),
                    Err(error) => budget.reword(error).end(result),
                }
            }
        }))
        .await;
        // With no timed calls to come, this is the later one.
        for state in states.iter().filter(|_| answers_only) {
            let (place, result) = (state.contender, &mut row.results[state.contender]);
            if result.status == Status::Waiting {
                let (task, digest) = (Task::of(plan, case, place), digests[&(case, place)]);
                let check = async |worker: &H::Worker| {
                    fault_of_a_later_call(host, plan, worker, SLOT, task, digest).await
                };
                match pool.workers[place].ask(check).await {
                    Ok(fault) => fault.into_iter().for_each(|fault| result.end(Status::Wrong, fault)),
                    Err(error) => error.end(result),
                }
            }
        }
        Ok(states)
    }
}

fn record(checked: CheckResult, result: &mut ContenderResult) {
    match (checked.fault, checked.unchecked) {
        (Some(fault), _) => result.end(Status::Wrong, fault),
        (None, Some(why)) => result.end(Status::Unchecked, why),
        (None, None) => {}
    }
    result.notes.extend(checked.notes);
    result.checked_elements = checked.checked_elements;
    result.worst_element = checked.worst_element;
    result.accuracy = checked.accuracy;
    result.tensor_stats = Some(checked.tensor_stats);
    result.output = checked.output;
}
