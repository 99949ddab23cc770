//! One worker per contender, and the cases that each holds.

use std::collections::HashSet;

use tensormark_protocol::{Loaded, Task};
use tensormark_report::ModuleReport;
use tensormark_suite::{Contender, Plan};

use crate::{Host, Module, Worker, WorkerError, WorkerHandle};

/// Dropping it ends every worker.
pub struct Crew<'a, L: Host> {
    /// In the order of the plan's contenders.
    pub members: Vec<Member<'a, L>>,
}

pub struct Member<'a, L: Host> {
    pub contender: usize,
    handle: WorkerHandle<'a, L>,
    /// The cases that the present worker holds. A case's index is its slot.
    loaded: HashSet<usize>,
    /// What its module said of itself, once one has started.
    pub module: Option<ModuleReport>,
}

impl<'a, L: Host> Crew<'a, L> {
    pub fn new(plan: &'a Plan, host: &'a L) -> Self {
        Self::of_modules(plan, host, |contender| contender.into())
    }

    pub fn of_modules(plan: &'a Plan, host: &'a L, module_of: fn(&Contender) -> Module) -> Self {
        Self::running(host, plan.contenders.iter().map(module_of))
    }

    pub fn running(host: &'a L, modules: impl IntoIterator<Item = Module>) -> Self {
        let member = |(contender, module)| Member {
            contender,
            handle: WorkerHandle::new(host, module),
            loaded: HashSet::new(),
            module: None,
        };
        Self { members: modules.into_iter().enumerate().map(member).collect() }
    }

    /// Fails once any worker's code could not be had, for then the run cannot go on.
    pub fn require_code(&self) -> Result<(), String> {
        let cause = self.members.iter().find_map(|member| member.handle.unavailable());
        cause.map_or(Ok(()), |cause| Err(cause.into()))
    }
}

impl<L: Host> Member<'_, L> {
    /// Asks the worker, which is started first if there is none.
    pub async fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&L::Worker) -> Result<T, WorkerError>,
    ) -> Result<T, WorkerError> {
        if self.handle.running().is_none() {
            self.module = Some(self.handle.started().await?.module().clone());
        }
        let reply = self.handle.ask(request).await;
        if self.handle.running().is_none() {
            self.loaded.clear();
        }
        reply
    }

    pub fn start_s(&self) -> f64 {
        self.handle.running().map_or(0.0, Worker::start_s)
    }

    pub fn holds(&self, case: usize) -> bool {
        self.loaded.contains(&case)
    }

    pub async fn load(&mut self, case: usize, task: Task) -> Result<Loaded, WorkerError> {
        let loaded = self.ask(async |worker| worker.load(case as u32, task).await).await?;
        self.loaded.insert(case);
        Ok(loaded)
    }
}
