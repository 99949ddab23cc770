//! candle-graph itself reads our comparisons, verifies our bundles, and recomputes our figures.

use std::io::Cursor;

use candle_graph::comparison::{
    compare_verified_bundles, {self as upstream},
};
use serde_json::{Value, json, to_value};
use tensormark_report::comparison::{ComparisonVerdict, VerifiedBundleInput};
use tensormark_report::stats::SampleStatistics;
use tensormark_report::{ReplicatedComparison, Report};
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, mixed_ns, plan};
use tensormark_view::export::Export;

fn report() -> Report {
    let mut host = ScriptedHost::new(5, Noise { per_copy: 0.02, ..Noise::QUIET }, mixed_ns);
    host.acts.push(("1", "wrong", Act::AnswerWrongly));
    host.run(&plan(&contenders(&[("base", 50.0), ("same", 50.0), ("fast", 0.0), ("wrong", 200.0)]), 2))
}

fn comparisons(report: &Report) -> impl Iterator<Item = &ReplicatedComparison> {
    report.rows().filter_map(|row| row.result().comparison.as_ref())
}

/// Checks every comparable pair against what candle-graph makes of the exported bundles.
pub fn assert_agrees_with_candle_graph(report: &Report) {
    let folder = tempfile::tempdir().unwrap();
    zip::ZipArchive::new(Cursor::new(Export::Zip.write(report))).unwrap().extract(folder.path()).unwrap();
    let paths = |inputs: &[VerifiedBundleInput]| -> Vec<_> {
        inputs.iter().map(|input| folder.path().join("bundles").join(&input.run_id)).collect()
    };
    let comparable: Vec<_> = comparisons(report).filter(|ours| ours.comparable).collect();
    assert!(!comparable.is_empty());
    for ours in comparable {
        let theirs = compare_verified_bundles(&paths(&ours.inputs.baseline), &paths(&ours.inputs.candidate));
        let [ours, theirs] = [to_value(ours), to_value(theirs.unwrap())].map(|value| {
            let mut value = value.unwrap();
            // The stopping rule is ours.
            value["verdict"] = Value::Null;
            value["confidence_interval"] = Value::Null;
            value
        });
        assert_eq!(ours, theirs);
    }
}

#[test]
fn candle_graph_computes_the_same_from_our_bundles() {
    let report = report();
    assert!(comparisons(&report).any(|comparison| comparison.baseline.samples_ns.len() > 10));
    assert_agrees_with_candle_graph(&report);
}

#[test]
fn candle_graph_parses_every_comparison_whole() {
    for ours in comparisons(&report()) {
        let text = serde_json::to_string(ours).unwrap();
        let theirs: upstream::ReplicatedComparison = serde_json::from_str(&text).unwrap();
        assert_eq!(serde_json::to_string(&theirs).unwrap(), text);
        assert_eq!(to_value(ours).unwrap().as_object().unwrap().len(), 16);
    }
}

#[test]
fn the_comparison_carries_our_verdict() {
    use ComparisonVerdict::{CandidateFaster, CandidateSlower, Inconclusive, Ineligible};
    let report = report();
    let verdicts: Vec<_> = comparisons(&report).map(|comparison| comparison.verdict).collect();
    assert_eq!(
        verdicts,
        [Inconclusive, CandidateFaster, CandidateSlower, Inconclusive, CandidateFaster, Ineligible]
    );

    let faster = comparisons(&report).nth(1).unwrap();
    let interval = faster.confidence_interval.as_ref().unwrap();
    assert!(interval.level > 0.99 && interval.upper_delta_ns < 0.0);
    assert!((interval.lower_delta_ns..interval.upper_delta_ns).contains(&faster.median_delta_ns));

    let wrong = comparisons(&report).last().unwrap();
    assert!(!wrong.comparable && wrong.confidence_interval.is_none());
    let reason =
        json!([{ "code": "incomplete_capture", "message": "wrong, wrong: at [0]: expected 1, got 2" }]);
    assert_eq!(to_value(&wrong.reasons).unwrap(), reason);
}

#[test]
fn statistics_match_the_worked_example() {
    let statistics = SampleStatistics::of(&[10, 11, 12, 13, 100]);
    assert_eq!((statistics.median_ns, statistics.mad_ns), (12.0, 1.0));
    assert!((statistics.p95_ns - 82.6).abs() < 1e-9);
}
