//! One worker per contender, started on demand and again after a crash. Nothing in them is timed.

use tensormark_report::ModuleReport;

use crate::{Host, Module, Worker, WorkerError};

/// Dropping it ends every worker.
pub struct WorkerPool<'a, H: Host> {
    /// In the order of the modules given.
    pub workers: Vec<ContenderWorker<'a, H>>,
}

pub struct ContenderWorker<'a, H: Host> {
    host: &'a H,
    code: Module,
    compiled: Option<H::Compiled>,
    worker: Option<H::Worker>,
    /// Why its code could not be had, if that has happened.
    unavailable: Option<String>,
    /// What its module said of itself, once one has started.
    pub module: Option<ModuleReport>,
}

impl<'a, H: Host> WorkerPool<'a, H> {
    pub fn new(host: &'a H, modules: impl IntoIterator<Item = Module>) -> Self {
        let worker = |code| ContenderWorker {
            host,
            code,
            compiled: None,
            worker: None,
            unavailable: None,
            module: None,
        };
        Self { workers: modules.into_iter().map(worker).collect() }
    }

    /// Fails once any worker's code could not be had, for then the run cannot go on.
    pub fn require_code(&self) -> Result<(), String> {
        self.workers.iter().find_map(|worker| worker.unavailable.clone()).map_or(Ok(()), Err)
    }

    /// Ends the workers. Their code keeps whatever the browser has optimized in it.
    pub(super) fn into_compiled(self) -> Vec<Option<H::Compiled>> {
        self.workers.into_iter().map(|worker| worker.compiled).collect()
    }
}

impl<H: Host> ContenderWorker<'_, H> {
    /// Asks the worker, which is started first if there is none.
    pub async fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&H::Worker) -> Result<T, WorkerError>,
    ) -> Result<T, WorkerError> {
        let reply = async { request(self.started().await?).await }.await;
        if let Err(error) = &reply
            && error.ends_worker()
        {
            self.worker = None;
            if let WorkerError::Unavailable(cause) = error {
                self.unavailable = Some(cause.clone());
            }
            error.await_termination(self.host).await;
        }
        reply
    }

    async fn started(&mut self) -> Result<&H::Worker, WorkerError> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => {
                let compiled = match self.compiled.take() {
                    Some(compiled) => compiled,
                    None => self.host.compile(&self.code).await?,
                };
                let worker = self.host.start(&[self.compiled.insert(compiled)]).await?.remove(0);
                self.module = Some(worker.module().clone());
                worker
            }
        };
        Ok(self.worker.insert(worker))
    }
}
