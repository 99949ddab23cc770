//! One worker, started on demand and again after a crash.

use crate::{Fault, Lab, Module};

/// Chromium lets a terminated worker run on for two seconds, which would disturb the next timing.
const TERMINATION_S: f64 = 2.1;

/// Dropping it ends the worker.
pub struct Keeper<'a, L: Lab> {
    lab: &'a L,
    code: Module,
    worker: Option<L::Worker>,
}

impl<'a, L: Lab> Keeper<'a, L> {
    pub fn new(lab: &'a L, code: Module) -> Self {
        Self { lab, code, worker: None }
    }

    pub fn running(&self) -> Option<&L::Worker> {
        self.worker.as_ref()
    }

    pub async fn started(&mut self) -> Result<&L::Worker, Fault> {
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => self.lab.start(&self.code).await?,
        };
        Ok(self.worker.insert(worker))
    }

    pub async fn ask<T>(
        &mut self,
        request: impl AsyncFnOnce(&L::Worker) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let reply = request(self.started().await?).await;
        if reply.as_ref().is_err_and(Fault::ends_worker) {
            self.worker = None;
        }
        if matches!(reply, Err(Fault::TimedOut { .. })) {
            self.lab.sleep(TERMINATION_S).await;
        }
        reply
    }
}
