//! One worker per engine, reused from case to case and replaced after a crash.

use futures_util::future::join_all;
use tensormark_protocol::{Answer, Question, Task};
use tensormark_report::{Environment, Status};
use tensormark_run::{Host, Module, Worker, WorkerError, WorkerHandle};
use tensormark_suite::Engine;
use tensormark_suite::support::unsupported_reason;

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
    seed: u64,
    seats: Vec<Seat<'a, L>>,
}

struct Seat<'a, L: Host> {
    engine: Engine,
    handle: WorkerHandle<'a, L>,
}

impl<'a, L: Host> EnginePool<'a, L> {
    /// Adds to `environment` what the workers say of themselves.
    pub async fn open(host: &'a L, seed: u64, environment: &mut Environment) -> Result<Self, String> {
        let mut seats = Engine::BUILT_IN.map(|engine| Seat {
            engine,
            handle: WorkerHandle::new(host, Module { engine, file: None, name: engine.name() }),
        });
        for worker in join_all(seats.iter_mut().map(Seat::worker)).await {
            let worker = worker?;
            environment.modules.push(worker.module().clone());
            environment.clock_tick_ns = worker.tick_ns().await.map_err(|fault| fault.to_string())?;
        }
        Ok(Self { host, seed, seats: seats.into() })
    }

    /// Runs the case on each engine that is `wanted` and has the means. None if there is no such engine.
    /// An `Err` ends the hunt.
    pub async fn failures(
        &mut self,
        case: &RandomCase,
        wanted: impl Fn(Engine) -> bool,
    ) -> Result<Option<Vec<Failure>>, String> {
        let (host, seed) = (self.host, self.seed);
        let asked = self.seats.iter_mut().filter(|seat| wanted(seat.engine)).filter_map(|seat| {
            let contender = case.contender(seat.engine).resolve().ok()?;
            let able = unsupported_reason(&contender, &case.case).is_none();
            able.then(|| seat.ask(Task { case: case.case.clone(), contender, seed }))
        });
        let replies = join_all(asked).await;
        if replies.is_empty() {
            return Ok(None);
        }

        let failure = |engine, status, message, ended_worker| Failure {
            case: case.clone(),
            engine,
            status,
            message,
            ended_worker,
        };
        let (mut answers, mut failures) = (Vec::new(), Vec::new());
        for reply in replies {
            match reply? {
                (_, Ok(answer)) => answers.push(answer),
                (engine, Err(fault)) => {
                    failures.push(failure(engine, fault.status(), fault.to_string(), fault.ends_worker()));
                }
            }
        }
        let engines: Vec<_> = answers.iter().map(|answer| answer.contender.engine).collect();
        let question =
            Question { case: case.case.clone(), seed, answers, keep_outputs: false, measure_accuracy: false };
        let checked = host.check(question).await.map_err(|fault| format!("the checker failed: {fault}"))?;
        for (engine, finding) in engines.into_iter().zip(checked.findings) {
            failures.extend(finding.fault.map(|message| failure(engine, Status::Wrong, message, false)));
        }
        Ok(Some(failures))
    }
}

impl<L: Host> Seat<'_, L> {
    async fn worker(&mut self) -> Result<&L::Worker, String> {
        self.handle.started().await.map_err(|fault| format!("{} did not start: {fault}", self.engine))
    }

    /// A module that does not start is no fault of the case, and ends the hunt.
    async fn ask(&mut self, task: Task) -> Result<(Engine, Result<Answer, WorkerError>), String> {
        self.worker().await?;
        let reply = self.handle.ask(async |worker| {
            let contender = task.contender.clone();
            worker.load(0, task).await?;
            let (_, output) = worker.answer(0, CALL_LIMIT_S).await?;
            Ok(Answer { contender, output })
        });
        Ok((self.engine, reply.await))
    }
}
