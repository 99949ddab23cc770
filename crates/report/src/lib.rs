//! What a run saves, and all that follows from its samples: intervals, verdicts, winners and totals.
//!
//! The saved types are a promise: a report must open in every later release. This crate must not know
//! how a run is scheduled, or how results are laid out.

pub mod bundle;
pub mod comparison;
mod conclude;
pub mod numbers;
mod parse;
mod stability;
pub mod stats;
mod warning;

pub use comparison::ReplicatedComparison;
use serde::{Deserialize, Serialize};
pub use stability::StabilityResult;
use tensormark_protocol::{Accuracy, Ceilings, ModuleInfo, TensorStats, WorstElement};
use tensormark_suite::{CaseSpec, Number, Plan, Suite, SweepPoint};
pub use warning::{Warning, WarningKind};

use crate::stats::{Interval, Verdict};

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// As run, with defaults filled in.
    pub suite: Suite,
    pub environment: Environment,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub elapsed_s: f64,
    /// False while running, and if the run was cancelled or could not go on.
    pub complete: bool,
    pub warnings: Vec<Warning>,
    pub cases: Vec<CaseReport>,
    /// One per contender; none without cases.
    pub totals: Vec<Total>,
    pub stability: Vec<StabilityResult>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    /// This program's version.
    pub tensormark: String,
    /// The user agent string.
    pub browser: String,
    pub cores: u32,
    pub clock_tick_ns: f64,
    pub cross_origin_isolated: bool,
    pub modules: Vec<ModuleReport>,
    /// Measured when the suite has a sweep.
    pub ceilings: Option<Ceilings>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ModuleReport {
    /// The engine's name, or the suite's `module`.
    pub name: String,
    /// Of its wasm.
    pub size_bytes: u64,
    #[serde(flatten)]
    pub info: ModuleInfo,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CaseReport {
    pub name: String,
    /// This case alone, as a suite would write it.
    pub case: CaseSpec,
    pub sweep: Option<SweepPoint>,
    pub output_shape: Vec<usize>,
    /// A multiply-add is 2.
    pub flops: u64,
    /// With `keep_outputs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<Vec<Number>>,
    /// The ok contenders that no other was shown to beat. A winner only if there is one.
    pub fastest: Vec<String>,
    /// One per contender, in the suite's order. The first is the baseline.
    pub results: Vec<ContenderResult>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Wrong,
    /// The check could not have failed, so the answer is not known to be right.
    Unchecked,
    Unsupported,
    Crashed,
    TimedOut,
    /// Also a result that a run in progress has not reached.
    #[default]
    Cancelled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContenderResult {
    pub contender: String,
    pub status: Status,
    /// For any status but ok: what happened.
    pub message: Option<String>,
    /// What a reader should know whatever the status.
    pub notes: Vec<String>,

    /// Time per call, one per replicate, in run order. Every verdict follows from these.
    pub samples_ns: Vec<u64>,
    /// Over all the samples.
    pub timed_calls: u64,
    pub median_ns: Option<f64>,
    /// This contender's own time per call, at 99%.
    pub time_ns: Option<Interval>,
    /// None for the baseline, and unless both this result and the baseline's are ok.
    pub verdict: Option<Verdict>,
    /// This time over the baseline's. None when `verdict` is.
    pub ratio: Option<Interval>,
    /// None for the baseline, and while the case is still running.
    pub comparison: Option<ReplicatedComparison>,
    pub first_call_ns: Option<f64>,
    /// For a bridged contender: the casts' part of the time, from 0 to 1.
    pub cast_share: Option<f64>,

    pub accuracy: Option<Accuracy>,
    pub checked_elements: u64,
    pub worst_element: Option<WorstElement>,
    pub tensor_stats: Option<TensorStats>,

    pub peak_bytes: Option<u64>,
    pub stored_bytes: Option<u64>,
    /// The inputs as stored plus the output: the least that a call can move.
    pub moved_bytes: Option<u64>,
    /// With `keep_outputs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<Vec<Number>>,
}

/// One contender's time for all the cases, each taken `count` times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub contender: String,
    /// Over the cases that are not `missing`.
    pub total_ns: f64,
    pub time_ns: Option<Interval>,
    pub ratio: Option<Interval>,
    /// Needs no case missing on either side.
    pub verdict: Option<Verdict>,
    /// The cases that it lacks or got wrong.
    pub missing: Vec<String>,
}

impl Report {
    /// The report of a run that has measured nothing yet.
    pub fn pending(plan: &Plan, environment: Environment, started_at: String) -> Self {
        let results: Vec<_> = (plan.contenders.iter())
            .map(|contender| ContenderResult {
                contender: contender.name.clone(),
                message: Some("the run ended before this was measured".into()),
                ..ContenderResult::default()
            })
            .collect();
        let cases = plan.cases.iter().map(|case| CaseReport {
            name: case.name.clone(),
            case: case.to_spec(),
            sweep: case.sweep.clone(),
            output_shape: case.output_shape.clone(),
            flops: case.flops,
            reference: None,
            fastest: Vec::new(),
            results: results.clone(),
        });
        Self {
            format: FORMAT,
            suite: plan.suite.clone(),
            environment,
            started_at,
            elapsed_s: 0.0,
            complete: false,
            warnings: Vec::new(),
            cases: cases.collect(),
            totals: Vec::new(),
            stability: Vec::new(),
        }
    }

    /// Their names. The first is the baseline.
    pub fn contenders(&self) -> Vec<String> {
        self.suite
            .contenders
            .iter()
            .map(|spec| spec.name.clone().unwrap_or_else(|| spec.default_name()))
            .collect()
    }

    /// A sum means something for layers of a model, but not for the points of a sweep.
    pub fn shows_totals(&self) -> bool {
        let counted = self.cases.iter().any(|case| case.count() > 1);
        counted || (self.cases.len() > 1 && self.cases.iter().all(|case| case.sweep.is_none()))
    }
}

impl CaseReport {
    pub fn count(&self) -> u64 {
        self.case.count.unwrap_or(1)
    }

    /// The place of its sole winner. A contender with no rival, or none yet, has beaten nobody.
    pub fn winner(&self) -> Option<usize> {
        let settled = self.results.iter().all(|result| result.status != Status::Cancelled);
        let [only] = &self.fastest[..] else { return None };
        let place = self.results.iter().position(|it| it.contender == *only && it.status == Status::Ok);
        place.filter(|_| settled && self.results.len() > 1)
    }
}

impl ContenderResult {
    /// Gives it a status other than ok, which leaves it no speed.
    pub fn end(&mut self, status: Status, message: String) {
        (self.status, self.message) = (status, Some(message));
        self.samples_ns.clear();
        self.cast_share = None;
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Wrong => "wrong",
            Self::Unchecked => "unchecked",
            Self::Unsupported => "unsupported",
            Self::Crashed => "crashed",
            Self::TimedOut => "timed out",
            Self::Cancelled => "cancelled",
        }
    }

    /// The engine took the case on and did not deliver.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Wrong | Self::Crashed | Self::TimedOut)
    }
}
