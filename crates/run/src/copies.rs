//! The compiled copies that a group is timed on. Each has one thread, which holds all of its contenders.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;
use tensormark_protocol::Task;
use tensormark_report::ModuleReport;
use tensormark_suite::Plan;

use crate::budget::{Budget, SLOWDOWN};
use crate::schedule::{Job, JobTimes, Step};
use crate::{Host, Worker, WorkerError};

/// A job that has taken this long, and far longer than expected, is taken to hang.
const HANG_S: f64 = 2.0;
/// Beside a batch this long, a message costs nothing.
const LONG_BATCH_NS: f64 = 20e6;

pub(super) struct Copies<'a, H: Host> {
    plan: &'a Plan,
    host: &'a H,
    /// Those with a case in the group.
    contenders: Vec<usize>,
    /// By copy and contender. A thread that has ended starts again from these, with their optimized code.
    compiled: HashMap<(usize, usize), H::Compiled>,
    threads: HashMap<usize, Thread<H>>,
    most_threads: usize,
    /// A job of these cases has hung, so their batches go one at a time, to find whose it was.
    suspects: HashSet<usize>,
    /// What each module said of itself.
    pub modules: Vec<ModuleReport>,
}

struct Thread<H: Host> {
    workers: HashMap<usize, H::Worker>,
    /// By case and contender. A case's index is its slot.
    loaded: HashSet<(usize, usize)>,
}

pub(super) struct Failure {
    /// None if it cannot be told whose it was.
    pub contender: Option<usize>,
    pub error: WorkerError,
}

impl Failure {
    pub fn of(contender: usize) -> impl Fn(WorkerError) -> Self {
        move |error| Self { contender: Some(contender), error }
    }
}

impl<'a, H: Host> Copies<'a, H> {
    /// `first` holds what the first check compiled, by contender.
    pub fn new(
        plan: &'a Plan,
        host: &'a H,
        contenders: Vec<usize>,
        first: Vec<Option<H::Compiled>>,
        most_threads: usize,
    ) -> Self {
        let first = first.into_iter().enumerate().filter_map(|(contender, it)| Some(((0, contender), it?)));
        let (threads, suspects, modules) = Default::default();
        Self { plan, host, contenders, compiled: first.collect(), threads, most_threads, suspects, modules }
    }

    pub async fn run(&mut self, job: &Job) -> Result<JobTimes, Failure> {
        let load_ns = self.load(job).await?;
        let (began_s, budget) = (self.host.now_s(), Budget::of(&self.plan.suite));
        let work_ns = |step: &Step| step.call_ns * f64::from(step.all_calls());
        let is_long = job.steps.iter().any(|step| work_ns(step) >= LONG_BATCH_NS);
        let together = if is_long || self.suspects.contains(&job.case) { 1 } else { job.steps.len() };
        let mut batches_ns = Vec::new();
        for steps in job.steps.chunks(together) {
            let limit_s = match steps {
                [only] => budget.limit_s(work_ns(only) - only.call_ns),
                _ => HANG_S + SLOWDOWN * steps.iter().map(work_ns).sum::<f64>() / 1e9,
            };
            let workers = &self.threads[&job.copy].workers;
            let batches: Vec<_> = steps.iter().map(|step| (&workers[&step.contender], step.batch)).collect();
            match self.host.time_ns(&batches, limit_s).await {
                Ok(times) => batches_ns.extend(times),
                Err((step, error)) => {
                    let step = step.or((steps.len() == 1).then_some(0));
                    self.suspects.extend(step.is_none().then_some(job.case));
                    return Err(Failure {
                        contender: step.map(|at| steps[at].contender),
                        error: budget.reword(error),
                    });
                }
            }
        }
        for (step, ns) in job.steps.iter().zip(&batches_ns) {
            budget.allows(ns / f64::from(step.batch.calls)).map_err(Failure::of(step.contender))?;
        }
        Ok(JobTimes { began_s, load_ns, batches_ns })
    }

    /// The contender's instance in this copy, with the case loaded.
    pub async fn worker(
        &mut self,
        copy: usize,
        case: usize,
        contender: usize,
    ) -> Result<&H::Worker, Failure> {
        self.start(copy).await?;
        let thread = self.threads.get_mut(&copy).expect("it has just started");
        let worker = &thread.workers[&contender];
        if !thread.loaded.contains(&(case, contender)) {
            let load = async {
                worker.load(case as u32, Task::of(self.plan, case, contender)).await?;
                worker.vary(case as u32).await
            };
            load.await.map_err(Failure::of(contender))?;
            thread.loaded.insert((case, contender));
        }
        Ok(worker)
    }

    pub fn end_thread(&mut self, copy: usize) {
        self.threads.remove(&copy);
    }

    /// How long it took, if all of the job's inputs were loaded.
    async fn load(&mut self, job: &Job) -> Result<Option<f64>, Failure> {
        self.start(job.copy).await?;
        let mut contenders = Vec::new();
        for step in &job.steps {
            contenders.extend((!contenders.contains(&step.contender)).then_some(step.contender));
        }
        let loaded = &mut self.threads.get_mut(&job.copy).expect("it has just started").loaded;
        if job.reload {
            loaded.retain(|&(case, _)| case != job.case);
        }
        let is_whole = contenders.iter().all(|&contender| !loaded.contains(&(job.case, contender)));
        let began_s = self.host.now_s();
        for contender in contenders {
            self.worker(job.copy, job.case, contender).await?;
        }
        Ok(is_whole.then(|| (self.host.now_s() - began_s) * 1e9))
    }

    async fn start(&mut self, copy: usize) -> Result<(), Failure> {
        if self.threads.contains_key(&copy) {
            return Ok(());
        }
        if self.threads.len() >= self.most_threads {
            self.threads.clear();
        }
        // Each of these modules has started before, so now it is not to blame.
        let ours = |error: WorkerError| Failure {
            contender: None,
            error: WorkerError::Unavailable(error.to_string()),
        };
        let missing = self.contenders.iter().filter(|&&it| !self.compiled.contains_key(&(copy, it)));
        let compile = async |&contender: &usize| {
            Ok(((copy, contender), self.host.compile(&(&self.plan.contenders[contender]).into()).await?))
        };
        let compiled = try_join_all(missing.map(compile)).await.map_err(ours)?;
        self.compiled.extend(compiled);
        let compiled: Vec<_> = self.contenders.iter().map(|&it| &self.compiled[&(copy, it)]).collect();
        let workers = self.host.start(&compiled).await.map_err(ours)?;
        self.modules = workers.iter().map(|worker| worker.module().clone()).collect();
        let workers = self.contenders.iter().copied().zip(workers).collect();
        self.threads.insert(copy, Thread { workers, loaded: HashSet::new() });
        Ok(())
    }
}
