//! A scripted engine: its compiled copies, and their instances.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use rand::Rng;
use rand_distr::Binomial;
use tensormark_protocol::{Batch, Loaded, Part, Task, Trajectory, Trial};
use tensormark_report::ModuleReport;
use tensormark_run::{Worker, WorkerError};
use tensormark_stability::ExactLearner;
use tensormark_suite::DType;
use tensormark_suite::tensor::HostTensor;

use super::{Act, ScriptedHost, let_others_run};

pub struct ScriptedCopy {
    pub(super) module: ModuleReport,
    /// By case.
    pub(super) code: RefCell<HashMap<String, Code>>,
}

#[derive(Clone, Copy)]
pub(super) struct Code {
    pub(super) bias: f64,
    pub(super) optimized_at_ns: f64,
}

pub struct ScriptedWorker<'a> {
    pub(super) host: &'a ScriptedHost,
    /// Of its thread.
    pub(super) number: u32,
    pub(super) copy: Rc<ScriptedCopy>,
    pub(super) slots: RefCell<HashMap<u32, Slot>>,
}

pub(super) struct Slot {
    case: String,
    contender: String,
    call_ns: f64,
    compiled_at_ns: f64,
}

impl ScriptedWorker<'_> {
    pub(super) fn time_ns(&self, batch: Batch, limit_s: f64) -> Result<f64, WorkerError> {
        self.host
            .now_ns
            .update(|ns| ns + self.slots.borrow()[&batch.slot].call_ns * f64::from(batch.lead_in));
        let (place, calls) = &mut *self.host.cached.borrow_mut();
        if std::mem::replace(place, (self.number, batch.slot)) != *place {
            calls.clear();
        }
        let earlier = calls.entry(self.slots.borrow()[&batch.slot].contender.clone()).or_default();
        let cold = self.host.cold_calls.saturating_sub(*earlier + batch.lead_in).min(batch.calls);
        *earlier += batch.lead_in + batch.calls;
        let ns = self.call(batch.slot, batch.calls, limit_s)?
            * (1.0 + 0.5 * f64::from(cold) / f64::from(batch.calls));
        Ok(match batch.part {
            Part::Whole => ns,
            Part::Casts => ns * self.host.cast_share,
            Part::Operation => ns * (1.0 - self.host.cast_share),
        })
    }

    fn call(&self, slot: u32, calls: u32, limit_s: f64) -> Result<f64, WorkerError> {
        let (host, slots) = (self.host, self.slots.borrow());
        let slot = slots.get(&slot).expect("the schedule loads a slot before using it");
        let earlier = || {
            host.batches.borrow().iter().filter(|it| (&it.1, &it.2) == (&slot.case, &slot.contender)).count()
        };
        let panic = Err(WorkerError::Crashed("panicked: boom".into()));
        match host.act(&slot.case, &slot.contender) {
            Some(Act::Refuse) => return Err(WorkerError::Engine("no such form".into())),
            Some(Act::PanicAtOnce) => return panic,
            Some(Act::LoseMessage(batches)) if earlier() >= batches as usize => {
                return Err(WorkerError::Host("a message was lost".into()));
            }
            Some(Act::PanicLater(batches)) if earlier() >= batches as usize => return panic,
            Some(Act::HangAtOnce) => return Err(WorkerError::TimedOut { limit_s }),
            Some(Act::HangLater(batches)) if earlier() >= batches as usize => {
                return Err(WorkerError::TimedOut { limit_s });
            }
            _ => {}
        }
        let is_optimized = host.now_ns.get() >= slot.compiled_at_ns && !host.is_debugged();
        let call_ns = slot.call_ns * if is_optimized { 1.0 } else { 3.0 };
        host.batches.borrow_mut().push((self.number, slot.case.clone(), slot.contender.clone(), calls));
        let extra_calls = match host.act(&slot.case, &slot.contender) {
            Some(Act::SlowCalls(share, factor)) => {
                let slow: u64 = host.random.borrow_mut().sample(Binomial::new(calls.into(), share).unwrap());
                slow as f64 * (factor - 1.0)
            }
            _ => 0.0,
        };
        let seen_ns = host.spend(call_ns * (f64::from(calls) + extra_calls));
        if seen_ns > limit_s * 1e9 { Err(WorkerError::TimedOut { limit_s }) } else { Ok(seen_ns) }
    }
}

impl Worker for ScriptedWorker<'_> {
    fn module(&self) -> &ModuleReport {
        &self.copy.module
    }

    async fn tick_ns(&self) -> Result<f64, WorkerError> {
        Ok(self.host.noise.tick_ns)
    }

    async fn load(&self, slot: u32, Task { case, contender, .. }: Task) -> Result<Loaded, WorkerError> {
        self.host.now_ns.set(self.host.now_ns.get() + (self.host.load_ns)(&contender.name));
        self.host.loads.borrow_mut().push(contender.name.clone());
        let handicap = 1.0 + contender.handicap_percent / 100.0;
        let mut code = self.copy.code.borrow_mut();
        let code =
            *code.entry(case.name.clone()).or_insert_with(|| self.host.code_for(&case.name, &contender.name));
        let call_ns = (self.host.call_ns)(&case.name, &contender.name) * handicap * code.bias;
        let (stored_bytes, mut slots) = (case.bytes(contender.dtype), self.slots.borrow_mut());
        slots.insert(
            slot,
            Slot {
                case: case.name,
                contender: contender.name,
                call_ns,
                compiled_at_ns: code.optimized_at_ns,
            },
        );
        self.host.most_slots.set(self.host.most_slots.get().max(slots.len()));
        Ok(Loaded { stored_bytes, notes: Vec::new() })
    }

    async fn answer(&self, slot: u32, limit_s: f64) -> Result<(f64, HostTensor), WorkerError> {
        let_others_run().await;
        let Slot { case, contender, .. } = &self.slots.borrow()[&slot];
        let earlier =
            || self.host.batches.borrow().iter().filter(|it| (it.0, &it.1) == (self.number, case)).count();
        let has_changed = match self.host.act(case, contender) {
            Some(Act::AnswerWronglyLater(batches)) => earlier() >= batches as usize,
            Some(Act::AnswerVariously) => earlier() > 0,
            _ => false,
        };
        Ok((self.call(slot, 1, limit_s)?, HostTensor::from_values(vec![1], DType::F32, [has_changed.into()])))
    }

    async fn peak_bytes(&self, slot: u32, limit_s: f64) -> Result<u64, WorkerError> {
        self.call(slot, 1, limit_s).map(|_| 1024)
    }

    async fn vary(&self, _slot: u32) -> Result<(), WorkerError> {
        Ok(())
    }

    async fn train(&self, trial: Trial, limit_s: f64) -> Result<Trajectory, WorkerError> {
        match self.host.act(trial.scenario.name(), &trial.contender.name) {
            Some(Act::PanicAtOnce) => Err(WorkerError::Crashed("panicked: boom".into())),
            Some(Act::HangAtOnce) => Err(WorkerError::TimedOut { limit_s }),
            _ => Ok(ExactLearner::run(&trial)),
        }
    }
}
