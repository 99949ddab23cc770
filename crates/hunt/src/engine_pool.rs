//! One worker per engine, reused from case to case and replaced after a crash.

use futures_util::future::join_all;
use tensormark_report::{Environment, Status};
use tensormark_run::{ContenderWorker, FirstCheck, Host, Module, Worker, WorkerPool, first_check};
use tensormark_suite::support::unsupported_reason;
use tensormark_suite::{Engine, Suite};

use crate::cases::RandomCase;

/// A small case takes milliseconds.
const CALL_LIMIT_S: f64 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub case: RandomCase,
    pub engine: Engine,
    pub status: Status,
    pub message: String,
    pub ended_worker: bool,
}

pub(super) struct EnginePool<'a, L: Host> {
    host: &'a L,
    /// Holds the seed and the settings of every case.
    suite: Suite,
    /// In the order of [`Engine::BUILT_IN`].
    pool: WorkerPool<'a, L>,
}

impl<'a, L: Host> EnginePool<'a, L> {
    /// Adds to `environment` what the workers say of themselves.
    pub async fn open(host: &'a L, seed: u64, environment: &mut Environment) -> Result<Self, String> {
        let modules = Engine::BUILT_IN.map(|engine| Module { engine, file: None, name: engine.name() });
        let mut pool = WorkerPool::new(host, modules);
        let starts = join_all(pool.workers.iter_mut().map(start)).await;
        for (worker, started) in pool.workers.iter_mut().zip(starts) {
            started?;
            environment.modules.extend(worker.module.clone());
            let tick_ns = worker.ask(async |worker| worker.tick_ns().await).await;
            environment.clock_tick_ns = tick_ns.map_err(|fault| fault.to_string())?;
        }
        let mut suite = Suite { seed, ..Suite::default() };
        (suite.benchmark.benchmark_timeout_s, suite.benchmark.enable_accuracy_testing) =
            (CALL_LIMIT_S, false);
        Ok(Self { host, suite, pool })
    }

    /// Runs the case on each engine that is `wanted` and has the means. None if there is no such engine.
    /// An `Err` ends the hunt.
    pub async fn failures(
        &mut self,
        case: &RandomCase,
        wanted: impl Fn(Engine) -> bool,
    ) -> Result<Option<Vec<Failure>>, String> {
        let mut able = Vec::new();
        for (worker, engine) in self.pool.workers.iter_mut().zip(Engine::BUILT_IN) {
            let Ok(contender) = case.contender(engine).resolve() else { continue };
            if wanted(engine) && unsupported_reason(&contender, &case.case).is_none() {
                start(worker).await?;
                able.push((worker, contender));
            }
        }
        if able.is_empty() {
            return Ok(None);
        }
        let engines: Vec<_> = able.iter().map(|(_, contender)| contender.engine).collect();
        let FirstCheck { outputs, reply } = first_check(self.host, &self.suite, &case.case, able).await;
        if let Some(ours) =
            outputs.iter().filter_map(|output| output.as_ref().err()).find(|error| error.is_ours())
        {
            return Err(ours.to_string());
        }
        let mut results = reply.map_err(|fault| fault.to_string())?.results.into_iter();

        let failure = |engine, status, message, ended_worker| Failure {
            case: case.clone(),
            engine,
            status,
            message,
            ended_worker,
        };
        // An answer that could not be checked is no finding.
        let failures = engines.into_iter().zip(outputs).filter_map(|(engine, output)| match output {
            Ok(_) => Some(failure(engine, Status::Wrong, results.next()?.fault?, false)),
            Err(fault) => Some(failure(engine, fault.status(), fault.to_string(), fault.ends_worker())),
        });
        Ok(Some(failures.collect()))
    }
}

/// A module that does not start is no fault of the case, and ends the hunt.
async fn start<L: Host>(worker: &mut ContenderWorker<'_, L>) -> Result<(), String> {
    worker.ask(async |_| Ok(())).await.map_err(|fault| fault.to_string())
}
