//! A host whose clock and kernels follow a script, so that whole runs take no real time.

mod noise;
mod worker;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::pending;
use std::rc::Rc;

use futures_executor::block_on;
use rand::{Rng, SeedableRng};
use rand_distr::{Exp1, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_protocol::{Batch, Ceilings, CheckReply, CheckRequest, CheckResult, Output, TensorStats};
use tensormark_report::{Environment, ModuleReport, Report};
use tensormark_run::{BatchError, Host, IfUnoptimized, Module, Pause, Tier, WorkerError};
use tensormark_suite::{Format, Plan};

pub use self::noise::Noise;
use self::noise::at_two_speeds;
use self::worker::{Code, ScriptedCopy, ScriptedWorker};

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

async fn let_others_run() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { ().into() } else { std::task::Poll::Pending }
    })
    .await;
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
