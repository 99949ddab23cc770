//! The messages between the page and its workers. It must not know how either side does its work.
//!
//! A worker first posts its [`ModuleInfo`]. It then answers each request, one at a time, with a
//! `Result` of the type named at the request. A bare string at any time means that it has crashed.

mod check;
pub mod module_file;
mod trial;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Case, Contender, OpKind, Plan};

pub use crate::check::{Accuracy, CheckReply, CheckRequest, CheckResult, Output, TensorStats, WorstElement};
pub use crate::trial::{Curves, Trajectory, Trial};

/// Raise this when a message, or a type inside one, changes: users keep modules that they built.
pub const VERSION: u32 = 2;

/// The modules that run stability trials, and nothing else. Each request is a
/// [`crate::Trial`], and its reply a [`crate::Trajectory`].
pub const BURN_OPTIMIZERS: &str = "burn-optimizers";
pub const CANDLE_OPTIMIZERS: &str = "candle-optimizers";

/// Starts a crash's text where the messages failed, and not the engine.
pub const MESSAGE_LOST: &str = "a message was lost: ";
/// Starts an error's text where a module could not fetch the rest of its code.
pub const CODE_MISSING: &str = "code is missing: ";

/// What a module says it was built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleInfo {
    /// An engine's name, an optimizer module's, `checker` or `importer`.
    pub engine: String,
    pub protocol: u32,
    pub crates: BTreeMap<String, String>,
    pub target_features: Vec<String>,
    pub opt_level: String,
    /// For a module made by `tensormark build`: where its engine came from, with the commit.
    pub source: Option<String>,
}

/// To an engine's worker. A slot is any number that the page chooses to name a loaded task.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Request {
    /// The clock's tick in nanoseconds, as `f64`.
    Tick,
    /// Replaces what the slot held. [`Loaded`].
    Load { slot: u32, task: Box<Task> },
    /// Makes other versions of a small first input, among which batches then take turns. `()`.
    Vary { slot: u32 },
    /// One call, and its output. [`FirstCall`].
    Answer { slot: u32 },
    /// One call, and its output unless that has this [`HostTensor::digest`]. `Option<HostTensor>`.
    AnswerUnless { slot: u32, digest: u64 },
    /// The peak bytes of one call, as `u64`.
    Peak { slot: u32 },
    /// The nanoseconds of the whole batch, as `f64`.
    Time(Batch),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Task {
    pub case: Case,
    pub contender: Contender,
    pub seed: u64,
}

impl Task {
    pub fn of(plan: &Plan, case: usize, contender: usize) -> Self {
        let (case, contender) = (plan.cases[case].clone(), plan.contenders[contender].clone());
        Self { case, contender, seed: plan.suite.seed }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Loaded {
    /// What the inputs really occupy, with any codes, scales and zero points.
    pub stored_bytes: u64,
    /// What a reader should know about the call, such as that it dequantizes every time.
    pub notes: Vec<String>,
}

impl Loaded {
    /// Adds an input of this many floats, unless the case quantizes it: there the result counts.
    pub fn count_input(&mut self, task: &Task, elements: usize) {
        if task.case.kind != OpKind::Quantize {
            self.stored_bytes += elements as u64 * task.contender.dtype.bytes() as u64;
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FirstCall {
    pub ns: f64,
    pub output: HostTensor,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Batch {
    pub slot: u32,
    /// Untimed calls first, which bring the data back into the caches.
    pub lead_in: u32,
    pub calls: u32,
    pub part: Part,
    /// How far down the machine's stack to make the calls.
    pub stack_words: u32,
    /// As measured, for spending a handicap without bias.
    pub tick_ns: f64,
}

/// What a batch calls. Only a bridged contender has parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    #[default]
    Whole,
    Casts,
    /// On inputs that were cast beforehand.
    Operation,
}

/// To the checker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CheckerRequest {
    /// [`crate::CheckReply`].
    Check(Box<CheckRequest>),
    /// [`Ceilings`].
    Ceilings,
}

/// What one thread of this browser reached in bare simd128 loops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ceilings {
    /// f32 multiplies and adds on registers.
    pub gflop_per_s: f64,
    /// Reading a buffer that is larger than the caches.
    pub gb_per_s: f64,
}
