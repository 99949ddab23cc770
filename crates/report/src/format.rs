//! The saved types. They are a promise: every report opens in every later release, through `migrate`.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;
use tensormark_protocol::{Accuracy, Ceilings, ModuleInfo, TensorStats, WorstElement};
use tensormark_suite::{CaseSpec, Deviation, Number, Suite, SweepPoint};

use crate::stats::{Interval, Verdict};
use crate::{ReplicatedComparison, StabilityResult, Warning};

pub const FORMAT: u32 = 2;
/// How this version checks, times and concludes. A change to any of these that could change a verdict raises it.
pub const METHOD: u32 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub format: u32,
    /// The [`METHOD`] that made it. The verdicts of an earlier one stand as they were saved.
    #[serde(default)]
    pub method: u32,
    /// As run, with defaults filled in.
    pub suite: Suite,
    pub environment: Environment,
    /// RFC 3339, in UTC.
    pub started_at: String,
    pub elapsed_s: f64,
    /// False while running, and if the run was cancelled or could not go on.
    pub complete: bool,
    /// Only in a copy that was taken while the run went on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub running: bool,
    /// Answers were checked, and nothing was timed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub answers_only: bool,
    pub warnings: Vec<Warning>,
    pub cases: Vec<CaseReport>,
    /// One per contender, once the run has ended. None where the cases are alternatives, as a sweep's are.
    pub totals: Vec<Total>,
    /// As a case's `fastest`, among the totals that hold all of the work.
    #[serde(default)]
    pub fastest_in_total: Vec<String>,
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
    /// Nothing more was to be measured in it.
    #[serde(default)]
    pub finished: bool,
    /// A budget or a time limit ended it while the rule wanted more blocks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub cut_short: bool,
    /// For each block: which compiled copy of the contenders ran it.
    #[serde(default)]
    pub copies: Vec<u32>,
    /// The contenders that no rival was shown to beat. Empty without a rival, and until the case is finished.
    pub fastest: Vec<String>,
    /// One per contender, in the suite's order. The first is the baseline.
    pub results: Vec<ContenderResult>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    Wrong,
    /// It answered, but the check could not have failed. Never right, and never a failure.
    Unchecked,
    Unsupported,
    Crashed,
    TimedOut,
    /// We failed, so nothing is known of the engine.
    NotRun,
    /// The run ended before it had a result.
    Cancelled,
    /// The run is going on, and has no result yet.
    #[default]
    Waiting,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContenderResult {
    pub contender: String,
    pub status: Status,
    /// For any status but ok: what happened.
    pub message: Option<String>,
    /// What a reader should know whatever the status.
    pub notes: Vec<String>,
    /// How the call differs from what its case and its contender's name say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deviation: Option<Deviation>,

    /// Time per call in each block that it ran, from the case's first on, without its disturbed batches.
    #[serde(serialize_with = "whole_where_they_are")]
    pub samples_ns: Vec<f64>,
    /// The same with every batch. Every verdict follows from these two and the case's `copies`.
    #[serde(default, serialize_with = "whole_where_they_are")]
    pub mean_samples_ns: Vec<f64>,
    /// Over all the samples.
    pub timed_calls: u64,
    /// Its typical time per call. The quotient of two is their ratio.
    pub median_ns: Option<f64>,
    /// Of single calls, where the clock can tell them and there were enough.
    #[serde(default)]
    pub p95_ns: Option<f64>,
    /// This contender's own time per call, at 99%.
    pub time_ns: Option<Interval>,
    /// None for the baseline, and unless both this result and the baseline's are ok and do the case's work.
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

/// Most samples are whole, and a report holds thousands.
fn whole_where_they_are<S: Serializer>(samples: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
    let number = |&ns: &f64| if ns == ns as u64 as f64 { json!(ns as u64) } else { json!(ns) };
    serializer.collect_seq(samples.iter().map(number))
}

/// One contender's time for all the cases, each taken `count` times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub contender: String,
    /// Over the cases that are not `missing`.
    pub total_ns: f64,
    pub time_ns: Option<Interval>,
    pub ratio: Option<Interval>,
    /// Needs all of the work on both sides. None when `ratio` is.
    pub verdict: Option<Verdict>,
    /// The cases in which it has no right, finished result of the case's own work.
    pub missing: Vec<String>,
}

impl Report {
    /// Their names. The first is the baseline.
    pub fn contenders(&self) -> Vec<String> {
        let specs = self.suite.contenders.iter();
        specs.map(|spec| spec.name.clone().unwrap_or_else(|| spec.default_name())).collect()
    }

    /// Whether it has a baseline's times and a rival's.
    pub fn compares_times(&self) -> bool {
        !self.answers_only && self.suite.contenders.len() > 1
    }

    pub fn is_by_earlier_method(&self) -> bool {
        self.method < METHOD
    }
}

impl CaseReport {
    pub fn count(&self) -> u64 {
        self.case.count.unwrap_or(1)
    }
}

impl ContenderResult {
    /// Gives it a status other than ok, which leaves it no speed.
    pub fn end(&mut self, status: Status, message: String) {
        (self.status, self.message) = (status, Some(message));
        (self.samples_ns, self.mean_samples_ns, self.p95_ns, self.cast_share) = Default::default();
    }

    /// Whether it may be set against another: it is right, and does the case's work.
    pub fn is_comparable(&self) -> bool {
        self.status == Status::Ok && self.deviation.as_ref().is_none_or(|it| it.is_comparable())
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
            Self::NotRun => "not run",
            Self::Cancelled => "cancelled",
            Self::Waiting => "waiting",
        }
    }

    /// The engine took the case on and did not deliver.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Wrong | Self::Crashed | Self::TimedOut)
    }

    /// The engine was called, whatever came of it.
    pub fn has_run(self) -> bool {
        self.is_failure() || matches!(self, Self::Ok | Self::Unchecked)
    }
}
