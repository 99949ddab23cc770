//! One worker, started on demand and again after a crash.

use crate::{Host, Module, WorkerError};

/// Chromium lets a terminated worker run on for two seconds, which would disturb the next timing.
const TERMINATION_S: f64 = 2.1;

/// Dropping it ends the worker.
pub struct WorkerHandle<'a, L: Host> {
    host: &'a L,
    code: Module,
    worker: Option<L::Worker>,
}

impl<'a, L: Host> WorkerHandle<'a, L> {
    pub fn new(host: &'a L, code: Module) -> Self {
        Self { host, code, worker: None }
    }

    pub fn running(&self) -> Option<&L::Worker> {
        self.worker.as_ref()
    }

    pub async fn started(&mut self) -> Result<&L::Worker, WorkerError> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.host.start(&self.code).await?,
        };
        Ok(self.worker.insert(worker))
    }

    pub async fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&L::Worker) -> Result<T, WorkerError>,
    ) -> Result<T, WorkerError> {
        let reply = request(self.started().await?).await;
        if reply.as_ref().is_err_and(WorkerError::ends_worker) {
            self.worker = None;
        }
        if matches!(reply, Err(WorkerError::TimedOut { .. })) {
            self.host.sleep(TERMINATION_S).await;
        }
        reply
    }
}
