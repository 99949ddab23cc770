//! One sample as a candle-graph bundle.
//!
//! Saved reports hold the digests of these bytes, so for a given report they must never change.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::comparison::{ComparisonIdentity, VerifiedBundleInput};
use crate::{Merging, Report};

pub(super) const OUTPUT_LABEL: &str = "output";
const TRACE_FILE: &str = "trace.jsonl";
const MANIFEST_FILE: &str = "bundle.json";

pub struct Bundle {
    pub run_id: String,
    trace: String,
    manifest: String,
}

impl Bundle {
    /// One per sample of one result, in run order.
    pub fn series(
        report: &Report,
        case: usize,
        contender: usize,
        merging: Merging,
    ) -> impl Iterator<Item = Self> {
        let (shared, row) = (identity(report, case), &report.cases[case]);
        let result = &row.results[contender];
        let stored = report.suite.contenders[contender].dtype.unwrap_or_default();
        let output = result.tensor_stats.as_ref().map(|stats| {
            let event = json!({
                "kind": "tensor_stats", "span_id": "call", "label": OUTPUT_LABEL,
                "shape": row.output_shape, "dtype": row.case.to.unwrap_or(stored),
                "elements": stats.elements, "non_finite": stats.non_finite,
                "rms": stats.rms, "abs_max": stats.abs_max, "mean": stats.mean,
            });
            format!("{event}\n")
        });
        let start = json!({
            "kind": "span_start", "id": "call", "name": row.case.op, "start_ns": 0,
            "span_kind": "function", "measured": true,
        });
        let middle = format!("{start}\n{}", output.unwrap_or_default());
        let mut meta = json!({
            "kind": "meta", "schema": "candle-graph/trace/10", "run_id": "", "correlation_id": "",
            "entrypoint": row.case.op, "phase": "infer", "timestamp": report.started_at,
            // The whole warm-up counts as one step, and the timed batches as the next.
            "capture_step": 2, "warmup_steps": 1, "device": "cpu", "timing_mode": "host",
            "capture_contract": {
                "measurement_scope": "production_equivalent", "operations": "none",
                "logical_memory": "none", "physical_memory": "none", "device_timing": "none",
            },
            "comparison_identity": ComparisonIdentity { implementation_id: Some(result.contender.clone()), ..shared },
            "tags": {},
        });
        merging.samples_ns(result).into_iter().enumerate().map(move |(sample, ns)| {
            let run_id =
                format!("case-{case:04}-contender-{contender:02}-replicate-{sample:03}{}", merging.label());
            meta["run_id"] = run_id.as_str().into();
            meta["correlation_id"] = run_id.as_str().into();
            // candle-graph orders pairs as text.
            meta["comparison_identity"]["pair_id"] = format!("{sample:03}").into();
            let end = json!({ "kind": "span_end", "id": "call", "duration_ns": ns });
            let terminal = json!({ "kind": "terminal", "outcome": "complete", "timestamp_ns": ns });
            let [meta, end, terminal] = [&meta, &end, &terminal].map(text);
            Self::of_trace(run_id, format!("{meta}\n{middle}{end}\n{terminal}\n"))
        })
    }

    fn of_trace(run_id: String, trace: String) -> Self {
        let files = [json!({ "path": TRACE_FILE, "bytes": trace.len(), "sha256": sha256(&trace) })];
        let manifest = text(&json!({ "schema": "candle-graph/bundle/1", "run_id": run_id, "files": files }));
        Self { run_id, trace, manifest }
    }

    /// Each file's name and contents.
    pub fn files(&self) -> [(&str, &str); 2] {
        [(MANIFEST_FILE, &self.manifest), (TRACE_FILE, &self.trace)]
    }

    pub(super) fn receipt(self) -> VerifiedBundleInput {
        VerifiedBundleInput { manifest_sha256: sha256(&self.manifest), run_id: self.run_id }
    }
}

pub(super) fn identity(report: &Report, case: usize) -> ComparisonIdentity {
    let row = &report.cases[case];
    // A case's default name may change between releases, and the saved digests must not.
    if let Some(saved) = row.results.iter().find_map(|result| result.comparison.as_ref()?.identity.clone()) {
        return saved;
    }
    let model = report.suite.name.clone().filter(|name| !name.trim().is_empty());
    ComparisonIdentity {
        implementation_id: None,
        workload_id: row.name.clone(),
        model_id: model.unwrap_or_else(|| "none".into()),
        config_id: row.case.default_name(),
        data_id: format!("seed {}", report.suite.seed),
        seed_policy: "fixed".into(),
        physical_batch: 1,
        accumulation_steps: 1,
        // A dtype here would make f16 against f32 ineligible, and that is a comparison we make.
        precision: "per implementation".into(),
        device_state: "browser".into(),
        pair_id: None,
    }
}

fn text(value: &serde_json::Value) -> String {
    serde_json::to_string(value).expect("a JSON value has a text form")
}

fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
