//! One worker per engine, reused from case to case and replaced after a crash.

use futures_util::future::join_all;

use super::cases::RandomCase;
use crate::engines::support::lack;
use crate::reference::{Answer, Question};
use crate::report::{Environment, Status};
use crate::run::{Fault, Lab, Module, Worker};
use crate::suite::Engine;
use crate::worker::protocol::Task;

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

pub(super) struct Bench<'a, L: Lab> {
    lab: &'a L,
    seed: u64,
    seats: Vec<Seat<L::Worker>>,
}

struct Seat<W> {
    engine: Engine,
    worker: Option<W>,
}

impl<'a, L: Lab> Bench<'a, L> {
    /// Adds to `environment` what the workers say of themselves.
    pub async fn open(lab: &'a L, seed: u64, environment: &mut Environment) -> Result<Self, String> {
        let mut seats = Engine::BUILT_IN.map(|engine| Seat { engine, worker: None });
        for worker in join_all(seats.iter_mut().map(|seat| seat.worker(lab))).await {
            let worker = worker?;
            environment.modules.push(worker.module().clone());
            environment.clock_tick_ns = worker.tick_ns().await.map_err(|fault| fault.to_string())?;
        }
        Ok(Self { lab, seed, seats: seats.into() })
    }

    /// Runs the case on each engine that is `wanted` and has the means. None if there is no such engine.
    /// An `Err` ends the hunt.
    pub async fn failures(
        &mut self,
        case: &RandomCase,
        wanted: impl Fn(Engine) -> bool,
    ) -> Result<Option<Vec<Failure>>, String> {
        let (lab, seed) = (self.lab, self.seed);
        let asked = self.seats.iter_mut().filter(|seat| wanted(seat.engine)).filter_map(|seat| {
            let contender = case.contender(seat.engine).resolve().ok()?;
            let able = lack(&contender, &case.case).is_none();
            able.then(|| seat.ask(lab, Task { case: case.case.clone(), contender, seed }))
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
        let checked = lab.check(question).await.map_err(|fault| format!("the checker failed: {fault}"))?;
        for (engine, finding) in engines.into_iter().zip(checked.findings) {
            failures.extend(finding.fault.map(|message| failure(engine, Status::Wrong, message, false)));
        }
        Ok(Some(failures))
    }
}

impl<W: Worker> Seat<W> {
    async fn worker(&mut self, lab: &impl Lab<Worker = W>) -> Result<&W, String> {
        let engine = self.engine;
        let worker = match self.worker.take() {
            Some(worker) => worker,
            None => (lab.start(&Module { engine, file: None, name: engine.name() }).await)
                .map_err(|fault| format!("{engine} did not start: {fault}"))?,
        };
        Ok(self.worker.insert(worker))
    }

    async fn ask(
        &mut self,
        lab: &impl Lab<Worker = W>,
        task: Task,
    ) -> Result<(Engine, Result<Answer, Fault>), String> {
        let (worker, contender) = (self.worker(lab).await?, task.contender.clone());
        let reply = async {
            worker.load(0, task).await?;
            let (_, output) = worker.answer(0, CALL_LIMIT_S).await?;
            Ok(Answer { contender, output })
        };
        let reply: Result<_, Fault> = reply.await;
        if reply.as_ref().is_err_and(Fault::ends_worker) {
            self.worker = None;
        }
        Ok((self.engine, reply))
    }
}
