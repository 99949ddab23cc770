//! All that a run needs from the world. The browser is one such world; tests script another.

use tensormark_protocol::{
    BURN_OPTIMIZERS, Batch, CANDLE_OPTIMIZERS, Ceilings, CheckReply, CheckRequest, Loaded, Task, Trajectory,
    Trial,
};
use tensormark_report::{ContenderResult, Environment, ModuleReport, Status};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Contender, Engine};

use crate::{IfUnoptimized, Tier};

/// For requests that are not a kernel's call, and so have no budget of the user's.
pub const SET_UP_LIMIT_S: f64 = 300.0;

/// With the place of the batch that failed, unless that cannot be told.
pub type BatchError = (Option<usize>, WorkerError);

pub trait Host {
    /// A copy of a module. It keeps its optimized code, whichever workers come and go.
    type Compiled;
    /// Dropping all that share a thread ends it, even in mid-call.
    type Worker: Worker;

    /// A copy that shares no code with any other.
    async fn compile(&self, module: &Module) -> Result<Self::Compiled, WorkerError>;

    /// An instance of each, all on one new thread. A trap or a hang in one ends them all.
    async fn start(&self, compiled: &[&Self::Compiled]) -> Result<Vec<Self::Worker>, WorkerError>;

    /// The nanoseconds of each batch, run back to back on the thread that these workers share.
    async fn time_ns(&self, batches: &[(&Self::Worker, Batch)], limit_s: f64)
    -> Result<Vec<f64>, BatchError>;

    /// Longer than the optimizing compiler of this machine takes over the largest function of an engine.
    fn compiler_patience_s(&self) -> f64;

    /// No engine takes part, so every error is ours.
    async fn check(&self, request: CheckRequest) -> Result<CheckReply, WorkerError>;

    async fn ceilings(&self) -> Result<Ceilings, WorkerError>;

    /// How the browser has compiled WebAssembly since this was last asked. Ask while nothing else runs.
    async fn tier(&self) -> Result<Tier, WorkerError>;

    fn if_unoptimized(&self) -> IfUnoptimized;

    /// Without the clock tick, modules and ceilings, which a run finds out.
    fn environment(&self) -> Environment;

    /// RFC 3339, in UTC.
    fn timestamp(&self) -> String;

    fn now_s(&self) -> f64;

    async fn sleep(&self, seconds: f64);

    /// Resolves once [`Self::now_s`] has reached this.
    async fn alarm(&self, at_s: f64);

    /// A seed for the order of batches.
    fn entropy(&self) -> u64;

    /// Why nothing may be timed right now.
    fn pause(&self) -> Option<Pause>;

    /// Grows whenever the tab is hidden or the machine sleeps.
    fn interruptions(&self) -> u32;
}

/// One instance of an engine. Ask its thread one thing at a time. See [`tensormark_protocol::Request`].
pub trait Worker {
    fn module(&self) -> &ModuleReport;
    async fn tick_ns(&self) -> Result<f64, WorkerError>;
    async fn load(&self, slot: u32, task: Task) -> Result<Loaded, WorkerError>;
    async fn vary(&self, slot: u32) -> Result<(), WorkerError>;
    /// The nanoseconds of one call, and its output.
    async fn answer(&self, slot: u32, limit_s: f64) -> Result<(f64, HostTensor), WorkerError>;
    /// The output of one call, unless it has this digest. A real worker then sends nothing.
    async fn answer_unless(
        &self,
        slot: u32,
        digest: u64,
        limit_s: f64,
    ) -> Result<Option<HostTensor>, WorkerError> {
        let (_, output) = self.answer(slot, limit_s).await?;
        Ok((output.digest() != digest).then_some(output))
    }
    async fn peak_bytes(&self, slot: u32, limit_s: f64) -> Result<u64, WorkerError>;
    /// Only for a module from [`Module::for_trials`].
    async fn train(&self, trial: Trial, limit_s: f64) -> Result<Trajectory, WorkerError>;
}

/// The code that a contender runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    pub engine: Engine,
    /// The suite's name for a file that the user built. None: the site's own.
    pub file: Option<String>,
    /// The site's name for the module, which a build of the user's reports too.
    pub name: &'static str,
}

impl Module {
    /// The module that holds this contender's optimizers.
    pub fn for_trials(contender: &Contender) -> Self {
        match contender.engine {
            Engine::BurnNdarray | Engine::BurnFlex => Self { name: BURN_OPTIMIZERS, ..contender.into() },
            Engine::Candle => Self { name: CANDLE_OPTIMIZERS, ..contender.into() },
            Engine::OnnxRuntime => contender.into(),
        }
    }
}

impl From<&Contender> for Module {
    fn from(contender: &Contender) -> Self {
        Self { engine: contender.engine, file: contender.module.clone(), name: contender.engine.name() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum WorkerError {
    /// The engine returned an error. The worker can go on.
    Engine(String),
    /// A panic, a trap, or a build of the user's that would not start. The worker is gone.
    Crashed(String),
    /// No reply within the limit. The worker is gone.
    TimedOut { limit_s: f64 },
    /// Ours, and it ends the case: a message was lost, or the checker failed. The worker is gone.
    Host(String),
    /// Ours, and it ends the run: some code could not be had. The text holds the remedy.
    Unavailable(String),
}

impl WorkerError {
    pub fn status(&self) -> Status {
        match self {
            Self::Engine(_) | Self::Crashed(_) => Status::Crashed,
            Self::TimedOut { .. } => Status::TimedOut,
            Self::Host(_) | Self::Unavailable(_) => Status::NotRun,
        }
    }

    /// Whether it says nothing about any engine.
    pub fn is_ours(&self) -> bool {
        self.status() == Status::NotRun
    }

    /// Makes this the result's outcome.
    pub fn end(&self, result: &mut ContenderResult) {
        result.end(self.status(), self.to_string());
    }

    pub fn ends_worker(&self) -> bool {
        !matches!(self, Self::Engine(_))
    }

    /// Chromium lets a worker that was ended in mid-call run on for two seconds, which would disturb timing.
    pub(super) async fn await_termination(&self, host: &impl Host) {
        if matches!(self, Self::TimedOut { .. }) {
            host.sleep(2.1).await;
        }
    }
}

impl std::fmt::Display for WorkerError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Engine(text) => write!(f, "the engine returned an error: {text}"),
            Self::Crashed(text) | Self::Unavailable(text) => f.write_str(text),
            Self::Host(text) => write!(f, "tensormark failed, not the engine: {text}"),
            Self::TimedOut { limit_s } => write!(f, "one call took more than {limit_s} s and was stopped"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Pause {
    Hidden,
    OtherTab,
    Unoptimized,
}

impl Pause {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Hidden => "Paused while this tab is hidden",
            Self::OtherTab => "Waiting for another tab of this site to finish its run",
            Self::Unoptimized => {
                "Paused: the browser is not optimizing WebAssembly. Close its developer tools"
            }
        }
    }
}
