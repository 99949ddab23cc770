//! Every field of a ReplicatedComparison.

use serde::Serialize;
use tensormark_report::ReplicatedComparison;
use tensormark_report::comparison::{TensorStatsComparison, VerifiedBundleInput};
use tensormark_report::stats::SampleStatistics;

use super::{Facts, facts, number};
use crate::table::TextTable;
use crate::words::{self, duration};

/// An enum's variant as the file spells it.
fn spelling(variant: &impl Serialize) -> String {
    serde_json::to_string(variant).unwrap_or_default().replace('"', "")
}

fn signed_duration(ns: f64) -> String {
    format!("{}{}", if ns < 0.0 { "−" } else { "+" }, duration(ns.abs()))
}

/// Under the file's own field names. [`comparison_tables`] has the fields that are lists.
pub fn of_comparison(comparison: &ReplicatedComparison) -> Vec<Facts> {
    let or_none = |value: Option<String>| value.or_else(|| Some("none".into()));
    let reasons: Vec<_> =
        comparison.reasons.iter().map(|it| format!("{}: {}", it.code, it.message)).collect();
    let interval = comparison.confidence_interval.as_ref().map(|it| {
        let [lower, upper] = [it.lower_delta_ns, it.upper_delta_ns].map(signed_duration);
        format!("{lower} to {upper}, at level {}", words::significant(it.level, 6))
    });
    let side = |title, label, id: &Option<String>, statistics: &SampleStatistics| {
        facts(
            title,
            vec![
                (label, or_none(id.clone())),
                ("samples", Some(statistics.samples_ns.len().to_string())),
                ("median_ns", Some(duration(statistics.median_ns))),
                ("p95_ns", Some(duration(statistics.p95_ns))),
                ("mad_ns", Some(duration(statistics.mad_ns))),
            ],
        )
    };
    let identity = match &comparison.identity {
        None => vec![("identity", or_none(None))],
        Some(it) => vec![
            ("implementation_id", it.implementation_id.clone()),
            ("workload_id", Some(it.workload_id.clone())),
            ("model_id", Some(it.model_id.clone())),
            ("config_id", Some(it.config_id.clone())),
            ("data_id", Some(it.data_id.clone())),
            ("seed_policy", Some(it.seed_policy.clone())),
            ("physical_batch", Some(it.physical_batch.to_string())),
            ("accumulation_steps", Some(it.accumulation_steps.to_string())),
            ("precision", Some(it.precision.clone())),
            ("device_state", Some(it.device_state.clone())),
            ("pair_id", it.pair_id.clone()),
        ],
    };
    let tensors = &comparison.tensor_stats;
    let unmatched = |labels: &[String]| or_none((!labels.is_empty()).then(|| labels.join(", ")));
    vec![
        facts(
            "Outcome",
            vec![
                ("verdict", Some(spelling(&comparison.verdict))),
                ("comparable", Some(comparison.comparable.to_string())),
                ("reasons", or_none((!reasons.is_empty()).then(|| reasons.join("\n")))),
                ("median_delta_ns", Some(signed_duration(comparison.median_delta_ns))),
                ("median_delta_percent", or_none(comparison.median_delta_percent.map(|it| number(it) + "%"))),
                ("confidence_interval", or_none(interval)),
            ],
        ),
        side(
            "Baseline",
            "baseline_implementation_id",
            &comparison.baseline_implementation_id,
            &comparison.baseline,
        ),
        side(
            "Candidate",
            "candidate_implementation_id",
            &comparison.candidate_implementation_id,
            &comparison.candidate,
        ),
        facts(
            "Method",
            vec![
                ("schema", Some(comparison.schema.clone())),
                ("metric", Some(comparison.metric.clone())),
                ("paired", Some(comparison.paired.to_string())),
                ("inputs.verification", Some(spelling(&comparison.inputs.verification))),
            ],
        ),
        facts("Identity", identity),
        facts(
            "Tensor statistics",
            vec![
                ("baseline_runs", Some(tensors.baseline_runs.to_string())),
                ("candidate_runs", Some(tensors.candidate_runs.to_string())),
                ("unmatched_a", unmatched(&tensors.unmatched_a)),
                ("unmatched_b", unmatched(&tensors.unmatched_b)),
            ],
        ),
    ]
}

/// Each with its field's name. Empty ones are left out.
pub fn comparison_tables(comparison: &ReplicatedComparison) -> Vec<(&'static str, TextTable)> {
    let mut tables = vec![
        ("tensor_stats.matched", tensor_table(&comparison.tensor_stats)),
        ("inputs", inputs_table(comparison)),
    ];
    tables.retain(|(_, table)| !table.rows.is_empty());
    tables
}

fn tensor_table(tensors: &TensorStatsComparison) -> TextTable {
    let rows = tensors.matched.iter().map(|row| {
        let ratios = [row.rms_ratio, row.abs_max_ratio].map(|ratio| ratio.map_or("none".into(), number));
        let mut cells = vec![row.label.clone(), format!("{} / {}", number(row.rms_a), number(row.rms_b))];
        cells.extend(ratios);
        cells.push(format!("{} / {}", row.non_finite_a, row.non_finite_b));
        cells.push(format!("{} / {}", row.samples_a, row.samples_b));
        cells.push(format!("{} / {}", row.runs_a, row.runs_b));
        cells
    });
    let names = [
        "label",
        "rms a / b",
        "rms_ratio",
        "abs_max_ratio",
        "non_finite a / b",
        "samples a / b",
        "runs a / b",
    ];
    TextTable::new(&names.map(|name| (name, name != "label")), rows)
}

fn inputs_table(comparison: &ReplicatedComparison) -> TextTable {
    let mut rows = Vec::new();
    let mut add = |side: &str, inputs: &[VerifiedBundleInput], samples_ns: &[u64]| {
        for index in 0..inputs.len().max(samples_ns.len()) {
            let sample = samples_ns.get(index).map(u64::to_string).unwrap_or_default();
            let input = inputs.get(index).map(|it| (it.run_id.clone(), it.manifest_sha256.clone()));
            let (run_id, digest) = input.unwrap_or_default();
            rows.push(vec![side.into(), sample, run_id, digest]);
        }
    };
    add("baseline", &comparison.inputs.baseline, &comparison.baseline.samples_ns);
    add("candidate", &comparison.inputs.candidate, &comparison.candidate.samples_ns);
    let headers = [("side", false), ("samples_ns", true), ("run_id", false), ("manifest_sha256", false)];
    TextTable::new(&headers, rows.into_iter())
}
