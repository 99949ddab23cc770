//! An imported model from end to end, and results that differ from their labels.

use rten_onnx::onnx::{DataType, GraphProto, NodeProto};
use tensormark_onnx::writer::Attribute::{Int, Ints};
use tensormark_onnx::writer::{floats, model, node, value};
use tensormark_report::{Report, Status};

use crate::support::Sandbox;

/// Imports a graph on `x`, and runs it on the default engines. Also gives the report's Markdown.
fn run_imported(x: &[usize], weights: &[(&str, &[usize])], nodes: Vec<NodeProto>) -> (Report, String) {
    let zeros = |&(name, shape): &(&str, &[usize])| floats(name, shape, &vec![0.0; shape.iter().product()]);
    let graph = GraphProto {
        input: vec![value("x", DataType::FLOAT, x)],
        initializer: weights.iter().map(zeros).collect(),
        node: nodes,
        ..GraphProto::default()
    };
    let sandbox = Sandbox::new();
    sandbox.write("model.onnx", model(graph, 18));
    let imported = sandbox.tensormark(&["import", "model.onnx"]);
    let suite = imported.exits(0).stdout.replace("margin_percent = 2.0", "margin_percent = 100");
    let (report, _) = sandbox.run(&suite, &["--output", "report.md"], 0);
    (report, sandbox.read("report.md"))
}

#[test]
fn a_padded_pool_leaves_candle_its_total() {
    let window =
        [("kernel_shape", Ints(vec![3, 3])), ("strides", Ints(vec![2, 2])), ("pads", Ints(vec![1; 4]))];
    let nodes = vec![node("MaxPool", &["x"], "pooled", &window), node("MatMul", &["pooled", "w"], "y", &[])];
    let (report, markdown) = run_imported(&[1, 2, 8, 8], &[("w", &[4, 3])], nodes);
    assert_eq!(report.totals[2].contender, "candle");
    assert!(report.totals[2].verdict.is_some() && markdown.contains("first pads"), "{markdown}");
}

#[test]
fn a_total_without_the_models_lstm_has_no_verdict() {
    let nodes =
        vec![node("LSTM", &["x", "w", "r"], "h", &[("hidden_size", Int(6))]), node("Relu", &["h"], "y", &[])];
    let (report, markdown) = run_imported(&[10, 1, 8], &[("w", &[1, 24, 8]), ("r", &[1, 24, 6])], nodes);
    assert!(report.totals.iter().all(|total| total.verdict.is_none()) && report.totals.len() == 3);
    assert!(markdown.contains("1 × LSTM") && markdown.contains("99.1%"), "{markdown}");
}

#[test]
fn a_float_result_bears_no_quantized_label() {
    let suite = r#"
        margin_percent = 100
        contenders = [{ engine = "candle" }, { engine = "burn-flex", weights = "q4_0" }, { engine = "burn-flex", weights = "q8s" }]
        cases = [{ op = "conv2d", inputs = [[1, 8, 16, 16], [8, 8, 3, 3]] }]"#;
    let (report, outcome) = Sandbox::new().run(suite, &[], 0);
    let statuses: Vec<_> = report.cases[0].results.iter().map(|result| result.status).collect();
    assert_eq!(statuses, [Status::Ok, Status::Unsupported, Status::Ok]);
    outcome.says("burn-flex has no q4_0 weights").says("burn-flex q8s (ran in f32)");
}
