//! A host whose clock and kernels follow a script, so that whole runs take no real time.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::pending;
use std::rc::Rc;

use futures_executor::block_on;
use rand::{Rng, SeedableRng};
use rand_distr::{Binomial, Exp1, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_protocol::{
    Batch, Ceilings, CheckReply, CheckRequest, CheckResult, Loaded, Output, Part, Task, TensorStats,
    Trajectory, Trial,
};
use tensormark_report::{Environment, ModuleReport, Report};
use tensormark_run::{BatchError, Host, IfUnoptimized, Module, Pause, Tier, Worker, WorkerError};
use tensormark_stability::ExactLearner;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, Format, Plan};

/// What disturbs the times. Spreads are standard deviations of a logarithm.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    pub tick_ns: f64,
    pub per_batch: f64,
    /// The mean of an exponential delay on each batch, as a share of it.
    pub skew: f64,
    /// Of each compiled copy on each case.
    pub per_copy: f64,
    /// The share of time in which the machine is 1.65 times slower, in spells of 0.7 ms.
    pub two_speeds: f64,
    /// The amplitude of a slow swing of the whole machine.
    pub drift: f64,
    /// The share of time that falls in 20 ms bursts at half speed.
    pub bursts: f64,
    /// A fresh copy runs a case three times slower until it is compiled, which takes this long.
    /// Cases are compiled one after another.
    pub slow_tier_ns: f64,
}

impl Noise {
    pub const QUIET: Self = Self {
        tick_ns: 5e3,
        per_batch: 0.005,
        skew: 0.0,
        per_copy: 0.0,
        two_speeds: 0.0,
        drift: 0.0,
        bursts: 0.0,
        slow_tier_ns: 0.0,
    };
}

/// What a contender does on a case, beyond taking time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    AnswerWrongly,
    /// Only once its worker has run this many batches of the case.
    AnswerWronglyLater(u32),
    /// Its later answers differ from the first, and are right too.
    AnswerVariously,
    AnswerUncheckably,
    Refuse,
    PanicAtOnce,
    /// Only after this many batches.
    PanicLater(u32),
    HangAtOnce,
    HangLater(u32),
    /// After this many batches, a message to it is lost.
    LoseMessage(u32),
    /// The second copy of it that is compiled takes this many times as long.
    OddCopy(f64),
    /// This share of its calls takes this many times as long.
    SlowCalls(f64, f64),
}

pub struct ScriptedHost {
    pub noise: Noise,
    /// By case and contender name. Handicaps come on top.
    pub call_ns: fn(&str, &str) -> f64,
    pub acts: Vec<(&'static str, &'static str, Act)>,
    /// The tab is hidden from the first time to the second, and everything is ten times slower.
    pub hidden_s: (f64, f64),
    pub patience_s: f64,
    /// How many of a kernel's calls, lead-in included, take half as long again after another thread or case has run.
    pub cold_calls: u32,
    /// By contender name.
    pub load_ns: fn(&str) -> f64,
    /// The contender of every load.
    pub loads: RefCell<Vec<String>>,
    pub checker_fault: Option<WorkerError>,
    /// No more workers start after this many, as when the network is cut.
    pub most_workers: u32,
    /// Developer tools are open from the first time to the second, and no code is optimized.
    pub debugged_s: (f64, f64),
    pub if_unoptimized: IfUnoptimized,
    /// Of a bridged contender's call.
    pub cast_share: f64,
    /// What the next measurements of the arithmetic ceiling give, before it settles at 60.
    pub disturbed_ceilings: RefCell<Vec<f64>>,
    tier_asked_s: Cell<f64>,
    /// When the compiler will have done all that it has been given.
    compiler_free_ns: Cell<f64>,
    /// By contender name, how many copies have loaded a case.
    copies_seen: RefCell<HashMap<(String, String), u32>>,
    pub compiled: Cell<u32>,
    /// The thread and slot of the last batch, and by contender the calls since either changed.
    cached: RefCell<((u32, u32), HashMap<String, u32>)>,
    /// Every batch, as its thread's number, its case and contender, and its calls.
    pub batches: RefCell<Vec<(u32, String, String, u32)>>,
    pub workers_started: Cell<u32>,
    pub most_slots: Cell<usize>,
    now_ns: Cell<f64>,
    random: RefCell<Xoshiro256PlusPlus>,
}

impl ScriptedHost {
    pub fn new(seed: u64, noise: Noise, call_ns: fn(&str, &str) -> f64) -> Self {
        Self {
            noise,
            call_ns,
            acts: Vec::new(),
            hidden_s: (f64::INFINITY, f64::INFINITY),
            patience_s: 0.5,
            cold_calls: 0,
            load_ns: |_| 0.0,
            loads: RefCell::default(),
            checker_fault: None,
            most_workers: u32::MAX,
            debugged_s: (f64::INFINITY, f64::INFINITY),
            if_unoptimized: IfUnoptimized::Pause,
            cast_share: 0.25,
            disturbed_ceilings: RefCell::default(),
            tier_asked_s: Cell::new(0.0),
            compiler_free_ns: Cell::new(0.0),
            copies_seen: RefCell::default(),
            compiled: Cell::new(0),
            cached: RefCell::default(),
            batches: RefCell::default(),
            workers_started: Cell::new(0),
            most_slots: Cell::new(0),
            now_ns: Cell::new(0.0),
            random: Xoshiro256PlusPlus::seed_from_u64(seed).into(),
        }
    }

    pub fn run(&self, plan: &Plan) -> Report {
        block_on(tensormark_run::run(plan, &self, pending(), |_, _| {}))
    }

    fn act(&self, case: &str, contender: &str) -> Option<Act> {
        self.acts.iter().find(|act| (act.0, act.1) == (case, contender)).map(|act| act.2)
    }

    fn normal(&self, spread: f64) -> f64 {
        (spread * self.random.borrow_mut().sample::<f64, _>(StandardNormal)).exp()
    }

    /// Of a copy that meets this case for the first time.
    fn code_for(&self, case: &str, contender: &str) -> Code {
        let mut seen = self.copies_seen.borrow_mut();
        let number = seen.entry((case.into(), contender.into())).and_modify(|count| *count += 1).or_insert(1);
        let odd = match self.act(case, contender) {
            Some(Act::OddCopy(factor)) if *number == 2 => factor,
            _ => 1.0,
        };
        self.compiler_free_ns.update(|free_ns| free_ns.max(self.now_ns.get()) + self.noise.slow_tier_ns);
        Code { bias: self.normal(self.noise.per_copy) * odd, optimized_at_ns: self.compiler_free_ns.get() }
    }

    /// Lets `work_ns` of work pass, and returns what the coarse clock saw.
    fn spend(&self, work_ns: f64) -> f64 {
        let Noise { tick_ns, per_batch, skew, drift, bursts, two_speeds, .. } = self.noise;
        let gap_ns = self.random.borrow_mut().random_range(10e3..40e3);
        let start = self.now_ns.get() + gap_ns;
        let in_burst = Xoshiro256PlusPlus::seed_from_u64((start / 20e6) as u64).random_bool(bursts);
        let delay = 1.0 + skew * self.random.borrow_mut().sample::<f64, _>(Exp1);
        let swing = (drift * (start / 1e9).sin()).exp();
        let slowdown = if self.pause().is_some() { 10.0 } else { 1.0 } * if in_burst { 2.0 } else { 1.0 };
        let end =
            at_two_speeds(start, work_ns * self.normal(per_batch) * delay * swing * slowdown, two_speeds);
        self.now_ns.set(end);
        ((end / tick_ns).floor() - (start / tick_ns).floor()) * tick_ns
    }

    fn is_debugged(&self) -> bool {
        (self.debugged_s.0..self.debugged_s.1).contains(&(self.now_ns.get() / 1e9))
    }

    fn pause(&self) -> Option<Pause> {
        (self.hidden_s.0..self.hidden_s.1).contains(&(self.now_ns.get() / 1e9)).then_some(Pause::Hidden)
    }
}

impl<'a> Host for &'a ScriptedHost {
    type Compiled = Rc<ScriptedCopy>;
    type Worker = ScriptedWorker<'a>;

    async fn compile(&self, module: &Module) -> Result<Rc<ScriptedCopy>, WorkerError> {
        if let Some(file) = &module.file {
            return Err(WorkerError::Crashed(format!("could not load {file}")));
        }
        self.compiled.update(|count| count + 1);
        let module = ModuleReport { name: module.engine.to_string(), ..ModuleReport::default() };
        Ok(Rc::new(ScriptedCopy { module, code: RefCell::default() }))
    }

    async fn start(&self, compiled: &[&Rc<ScriptedCopy>]) -> Result<Vec<ScriptedWorker<'a>>, WorkerError> {
        if self.workers_started.get() >= self.most_workers {
            return Err(WorkerError::Unavailable("reconnect".into()));
        }
        self.workers_started.update(|count| count + 1);
        let number = self.workers_started.get();
        let worker = |&copy: &&Rc<ScriptedCopy>| ScriptedWorker {
            host: self,
            number,
            copy: copy.clone(),
            slots: RefCell::default(),
        };
        Ok(compiled.iter().map(worker).collect())
    }

    async fn time_ns(
        &self,
        batches: &[(&ScriptedWorker<'a>, Batch)],
        limit_s: f64,
    ) -> Result<Vec<f64>, BatchError> {
        let_others_run().await;
        assert!(
            batches.iter().all(|(worker, _)| worker.number == batches[0].0.number),
            "one thread times a job"
        );
        let time = |(place, (worker, batch)): (usize, &(&ScriptedWorker, Batch))| {
            // A thread that hangs cannot say where.
            let failed = |error| ((!matches!(error, WorkerError::TimedOut { .. })).then_some(place), error);
            worker.time_ns(*batch, limit_s).map_err(failed)
        };
        batches.iter().enumerate().map(time).collect()
    }

    fn compiler_patience_s(&self) -> f64 {
        self.patience_s
    }

    async fn check(&self, request: CheckRequest) -> Result<CheckReply, WorkerError> {
        self.checker_fault.clone().map_or(Ok(()), Err)?;
        let kept = request.keep_outputs.then(|| vec![0.5.into()]);
        let act = |output: &Output| self.act(&request.case.name, &output.contender.name);
        let results = request.outputs.iter().map(|answer| CheckResult {
            fault: match act(answer) {
                Some(Act::AnswerWrongly) => true,
                Some(Act::AnswerWronglyLater(_)) => answer.tensor.get(0) != 0.0,
                _ => false,
            }
            .then(|| "at [0]: expected 1, got 2".into()),
            unchecked: (act(answer) == Some(Act::AnswerUncheckably)).then(|| "use a wider dtype".into()),
            tensor_stats: TensorStats {
                elements: request.case.output_len() as u64,
                rms: self.normal(0.1),
                abs_max: 3.0 * self.normal(0.1),
                ..TensorStats::default()
            },
            output: kept.clone(),
            ..CheckResult::default()
        });
        Ok(CheckReply { reference: kept.clone(), results: results.collect() })
    }

    async fn ceilings(&self) -> Result<Ceilings, WorkerError> {
        let gflop_per_s = self.disturbed_ceilings.borrow_mut().pop().unwrap_or(60.0);
        Ok(Ceilings { gflop_per_s, gb_per_s: 20.0 })
    }

    async fn tier(&self) -> Result<Tier, WorkerError> {
        let (opened_s, closed_s) = self.debugged_s;
        let was_debugged = self.tier_asked_s.replace(self.now_s()) < closed_s && self.now_s() >= opened_s;
        Ok(match (self.is_debugged(), was_debugged) {
            (true, _) => Tier::Unoptimized,
            (false, true) => Tier::Recovered,
            (false, false) => Tier::Optimized,
        })
    }

    fn if_unoptimized(&self) -> IfUnoptimized {
        self.if_unoptimized
    }

    fn environment(&self) -> Environment {
        Environment {
            browser: "scripted".into(),
            cores: 2,
            cross_origin_isolated: true,
            ..Environment::default()
        }
    }

    fn timestamp(&self) -> String {
        "2027-01-01T00:00:00.000Z".into()
    }

    fn now_s(&self) -> f64 {
        self.now_ns.get() / 1e9
    }

    async fn sleep(&self, seconds: f64) {
        self.now_ns.set(self.now_ns.get() + seconds * 1e9);
        // Lets a cancellation be seen.
        let_others_run().await;
    }

    async fn alarm(&self, at_s: f64) {
        std::future::poll_fn(|_| if self.now_s() >= at_s { ().into() } else { std::task::Poll::Pending })
            .await;
    }

    fn entropy(&self) -> u64 {
        self.random.borrow_mut().random()
    }

    fn pause(&self) -> Option<Pause> {
        ScriptedHost::pause(self)
    }

    fn interruptions(&self) -> u32 {
        (self.now_s() >= self.hidden_s.0).into()
    }
}

/// When work that starts at `now_ns` ends.
fn at_two_speeds(mut now_ns: f64, mut work_ns: f64, slow_share: f64) -> f64 {
    const SPELL_NS: f64 = 0.7e6;
    let mut spell = (now_ns / SPELL_NS) as u64;
    if slow_share == 0.0 {
        return now_ns + work_ns;
    }
    loop {
        let slowdown =
            if Xoshiro256PlusPlus::seed_from_u64(!spell).random_bool(slow_share) { 1.65 } else { 1.0 };
        spell += 1;
        let fitting_ns = (spell as f64 * SPELL_NS - now_ns) / slowdown;
        if work_ns <= fitting_ns {
            return now_ns + work_ns * slowdown;
        }
        (now_ns, work_ns) = (spell as f64 * SPELL_NS, work_ns - fitting_ns);
    }
}

async fn let_others_run() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { ().into() } else { std::task::Poll::Pending }
    })
    .await;
}

pub struct ScriptedCopy {
    module: ModuleReport,
    /// By case.
    code: RefCell<HashMap<String, Code>>,
}

#[derive(Clone, Copy)]
struct Code {
    bias: f64,
    optimized_at_ns: f64,
}

pub struct ScriptedWorker<'a> {
    host: &'a ScriptedHost,
    /// Of its thread.
    number: u32,
    copy: Rc<ScriptedCopy>,
    slots: RefCell<HashMap<u32, Slot>>,
}

struct Slot {
    case: String,
    contender: String,
    call_ns: f64,
    compiled_at_ns: f64,
}

impl ScriptedWorker<'_> {
    fn time_ns(&self, batch: Batch, limit_s: f64) -> Result<f64, WorkerError> {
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

/// A suite of `cases` small cases named by their number, after `head`.
pub fn plan(head: &str, cases: usize) -> Plan {
    let case = |index| format!("[[cases]]\nname = '{index}'\nop = 'relu'\ninputs = [[4]]\n");
    Plan::parse(&format!("{head}\n{}", (0..cases).map(case).collect::<String>()), Format::Toml).unwrap()
}

/// Contenders on one engine, with these names and handicaps.
pub fn contenders(handicaps: &[(&str, f64)]) -> String {
    let table = |(name, percent): &(&str, f64)| {
        format!("[[contenders]]\nname = '{name}'\nengine = 'candle'\nhandicap_percent = {percent}\n")
    };
    handicaps.iter().map(table).collect()
}

/// From 10 µs for case 0 to 5 ms for case 9, and round again.
pub fn mixed_ns(case: &str, _: &str) -> f64 {
    10e3 * 2f64.powi(case.parse::<i32>().unwrap_or(5) % 10)
}
