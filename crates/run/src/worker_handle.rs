//! One worker, started on demand and again after a crash.

use crate::{Host, Module, WorkerError};

/// Chromium lets a terminated worker run on for two seconds, which would disturb the next timing.
const TERMINATION_S: f64 = 2.1;

/// Dropping it ends the worker.
pub struct WorkerHandle<'a, L: Host> {
    host: &'a L,
    code: Module,
    worker: Option<L::Worker>,
    unavailable: Option<String>,
}

impl<'a, L: Host> WorkerHandle<'a, L> {
    pub fn new(host: &'a L, code: Module) -> Self {
        Self { host, code, worker: None, unavailable: None }
    }

    pub fn running(&self) -> Option<&L::Worker> {
        self.worker.as_ref()
    }

    /// Why its code could not be had, if that has happened.
    pub fn unavailable(&self) -> Option<&str> {
        self.unavailable.as_deref()
    }

    fn note(&mut self, error: &WorkerError) {
        if let WorkerError::Unavailable(cause) = error {
            self.unavailable = Some(cause.clone());
        }
    }

    pub async fn started(&mut self) -> Result<&L::Worker, WorkerError> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.host.start(&self.code).await.inspect_err(|error| self.note(error))?,
        };
        Ok(self.worker.insert(worker))
    }

    pub async fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&L::Worker) -> Result<T, WorkerError>,
    ) -> Result<T, WorkerError> {
        let reply = request(self.started().await?).await;
        if let Err(error) = &reply
            && error.ends_worker()
        {
            self.note(error);
            self.worker = None;
        }
        if matches!(reply, Err(WorkerError::TimedOut { .. })) {
            self.host.sleep(TERMINATION_S).await;
        }
        reply
    }
}
