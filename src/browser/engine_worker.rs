//! One instance of an engine, on a thread that it may share with its rivals.

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tensormark_protocol::{FirstCall, Loaded, Request, Task, Trajectory, Trial};
use tensormark_report::ModuleReport;
use tensormark_run::{SET_UP_LIMIT_S, Worker, WorkerError};
use tensormark_suite::tensor::HostTensor;

use super::Connection;

pub struct EngineWorker {
    pub(super) connection: Rc<Connection>,
    pub(super) instance: u32,
    pub(super) module: ModuleReport,
}

impl EngineWorker {
    async fn ask<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limit_s: f64,
    ) -> Result<T, WorkerError> {
        self.connection.ask_instance(self.instance, request, limit_s).await
    }
}

impl Worker for EngineWorker {
    fn module(&self) -> &ModuleReport {
        &self.module
    }

    async fn tick_ns(&self) -> Result<f64, WorkerError> {
        self.ask(&Request::Tick, SET_UP_LIMIT_S).await
    }

    async fn load(&self, slot: u32, task: Task) -> Result<Loaded, WorkerError> {
        self.ask(&Request::Load { slot, task: Box::new(task) }, SET_UP_LIMIT_S).await
    }

    async fn answer(&self, slot: u32, limit_s: f64) -> Result<(f64, HostTensor), WorkerError> {
        let FirstCall { ns, output } = self.ask(&Request::Answer { slot }, limit_s).await?;
        Ok((ns, output))
    }

    async fn answer_unless(
        &self,
        slot: u32,
        digest: u64,
        limit_s: f64,
    ) -> Result<Option<HostTensor>, WorkerError> {
        self.ask(&Request::AnswerUnless { slot, digest }, limit_s).await
    }

    async fn peak_bytes(&self, slot: u32, limit_s: f64) -> Result<u64, WorkerError> {
        self.ask(&Request::Peak { slot }, limit_s).await
    }

    async fn vary(&self, slot: u32) -> Result<(), WorkerError> {
        self.ask(&Request::Vary { slot }, SET_UP_LIMIT_S).await
    }

    async fn train(&self, trial: Trial, limit_s: f64) -> Result<Trajectory, WorkerError> {
        self.ask(&trial, limit_s).await
    }
}
