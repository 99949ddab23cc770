//! ReplicatedComparison, in the JSON form that candle-graph 0.10 reads and writes.

use serde::{Deserialize, Serialize};
use tensormark_protocol::TensorStats;

use crate::bundle::{self, Bundle};
use crate::stats::{Judgement, SampleStatistics, Verdict, median};
use crate::{ContenderResult, Merging, ReportView, Status};

pub const SCHEMA: &str = "candle-graph/comparison/6";
const METRIC: &str = "outer_wall_time_ns";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplicatedComparison {
    pub schema: String,
    pub metric: String,
    pub inputs: ComparisonInputs,
    /// True exactly when `reasons` is empty.
    pub comparable: bool,
    pub paired: bool,
    pub verdict: ComparisonVerdict,
    pub reasons: Vec<ComparisonReason>,
    pub baseline_implementation_id: Option<String>,
    pub candidate_implementation_id: Option<String>,
    pub identity: Option<ComparisonIdentity>,
    pub baseline: SampleStatistics,
    pub candidate: SampleStatistics,
    /// Candidate minus baseline, so negative is faster.
    pub median_delta_ns: f64,
    pub median_delta_percent: Option<f64>,
    pub confidence_interval: Option<ConfidenceInterval>,
    #[serde(default)]
    pub tensor_stats: TensorStatsComparison,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonInputs {
    pub verification: Verification,
    pub baseline: Vec<VerifiedBundleInput>,
    pub candidate: Vec<VerifiedBundleInput>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    VerifiedBundles,
    UnverifiedTraces,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerifiedBundleInput {
    pub run_id: String,
    pub manifest_sha256: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ComparisonVerdict {
    Ineligible,
    Inconclusive,
    CandidateFaster,
    CandidateSlower,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonReason {
    /// One of candle-graph's codes.
    pub code: String,
    pub message: String,
}

/// The conditions that both sides share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparisonIdentity {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implementation_id: Option<String>,
    pub workload_id: String,
    pub model_id: String,
    pub config_id: String,
    pub data_id: String,
    pub seed_policy: String,
    pub physical_batch: u64,
    pub accumulation_steps: u64,
    pub precision: String,
    pub device_state: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pair_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConfidenceInterval {
    pub level: f64,
    pub lower_delta_ns: f64,
    pub upper_delta_ns: f64,
}

/// In these names `a` is the baseline and `b` the candidate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TensorStatsComparison {
    pub baseline_runs: usize,
    pub candidate_runs: usize,
    pub matched: Vec<TensorStatsComparisonRow>,
    pub unmatched_a: Vec<String>,
    pub unmatched_b: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TensorStatsComparisonRow {
    pub label: String,
    pub rms_a: f64,
    pub rms_b: f64,
    pub rms_ratio: Option<f64>,
    pub abs_max_ratio: Option<f64>,
    pub non_finite_a: u64,
    pub non_finite_b: u64,
    pub samples_a: usize,
    pub samples_b: usize,
    pub runs_a: usize,
    pub runs_b: usize,
}

/// One contender against the baseline, over the blocks that both ran. The verdict is ours.
pub(super) fn compare(view: ReportView, case: usize, candidate: usize) -> ReplicatedComparison {
    let (report, rule) = (view.report, view.report.rule());
    let row = &report.cases[case];
    let [a, b] = [view.baseline(), candidate].map(|index| &row.results[index]);
    let merging = Merging::of(row, view.baseline(), candidate, &rule);
    let [baseline, other] = [a, b].map(|side| SampleStatistics::of(&merging.samples_ns(side)));
    let runs = baseline.samples_ns.len();
    let pairs = baseline.samples_ns.iter().zip(&other.samples_ns);
    let median_delta_ns = median(pairs.map(|(&a, &b)| b as f64 - a as f64));

    let too_few = match report.answers_only {
        true => "only the answers were checked, and nothing was timed".into(),
        false => format!("the two share {runs} sample(s), which is too few for a verdict"),
    };
    let reasons = reasons([a, b], (!row.can_decide(view.baseline(), candidate)).then_some(too_few));
    let judgement = row.judgement(view.baseline(), candidate, &rule).filter(|_| reasons.is_empty());
    let delta = |ratio: f64| (baseline.median_ns * (ratio - 1.0)).min(f64::MAX);
    let receipts =
        |side| Bundle::series(report, case, side, merging).map(|bundle| bundle.receipt()).collect();
    ReplicatedComparison {
        schema: SCHEMA.into(),
        metric: METRIC.into(),
        inputs: ComparisonInputs {
            verification: Verification::VerifiedBundles,
            baseline: receipts(view.baseline()),
            candidate: receipts(candidate),
        },
        comparable: reasons.is_empty(),
        paired: runs > 0,
        verdict: match judgement.map(|it| it.verdict) {
            None => ComparisonVerdict::Ineligible,
            Some(Verdict::Faster) => ComparisonVerdict::CandidateFaster,
            Some(Verdict::Slower) => ComparisonVerdict::CandidateSlower,
            Some(Verdict::Equivalent | Verdict::Undecided) => ComparisonVerdict::Inconclusive,
        },
        reasons,
        baseline_implementation_id: Some(a.contender.clone()),
        candidate_implementation_id: Some(b.contender.clone()),
        identity: Some(bundle::identity(report, case)),
        median_delta_ns,
        median_delta_percent: (baseline.median_ns > 0.0)
            .then(|| median_delta_ns / baseline.median_ns * 100.0),
        confidence_interval: judgement.map(|Judgement { ratio, .. }| ConfidenceInterval {
            level: rule.level(),
            lower_delta_ns: delta(ratio.lower),
            upper_delta_ns: delta(ratio.upper),
        }),
        baseline,
        candidate: other,
        tensor_stats: TensorStatsComparison {
            baseline_runs: runs,
            candidate_runs: runs,
            matched: (a.tensor_stats.iter().zip(&b.tensor_stats))
                .filter(|_| runs > 0)
                .map(|(a, b)| tensor_row(a, b, runs))
                .collect(),
            ..TensorStatsComparison::default()
        },
    }
}

/// `too_few` says why the samples are not enough, if they are not.
fn reasons(sides: [&ContenderResult; 2], too_few: Option<String>) -> Vec<ComparisonReason> {
    let reason = |code: &str, message| ComparisonReason { code: code.into(), message };
    let mut reasons = Vec::new();
    for side in sides.into_iter().filter(|side| side.status != Status::Ok) {
        let (name, status, why) = (&side.contender, side.status.name(), side.message.as_deref());
        reasons.push(reason("incomplete_capture", format!("{name}, {status}: {}", why.unwrap_or_default())));
    }
    for side in sides.into_iter().filter(|side| side.status == Status::Ok && !side.is_comparable()) {
        reasons.extend(
            side.deviation
                .iter()
                .map(|why| reason("identity_conditions_differ", format!("{}: {why}", side.contender))),
        );
    }
    if reasons.is_empty() {
        reasons.extend(too_few.map(|message| reason("insufficient_runs", message)));
    }
    reasons
}

fn tensor_row(a: &TensorStats, b: &TensorStats, runs: usize) -> TensorStatsComparisonRow {
    // Every bundle holds the same figure. Adding it up keeps the last bit equal to candle-graph's mean.
    let mean = |value: f64| (std::iter::repeat_n(value, runs).sum::<f64>() / runs as f64).min(f64::MAX);
    let ratio =
        |a: f64, b: f64| if a == b { Some(1.0) } else { Some(b / a).filter(|ratio| ratio.is_finite()) };
    TensorStatsComparisonRow {
        label: bundle::OUTPUT_LABEL.into(),
        rms_a: mean(a.rms),
        rms_b: mean(b.rms),
        rms_ratio: ratio(mean(a.rms), mean(b.rms)),
        abs_max_ratio: ratio(mean(a.abs_max), mean(b.abs_max)),
        non_finite_a: a.non_finite.saturating_mul(runs as u64),
        non_finite_b: b.non_finite.saturating_mul(runs as u64),
        samples_a: runs,
        samples_b: runs,
        runs_a: runs,
        runs_b: runs,
    }
}
