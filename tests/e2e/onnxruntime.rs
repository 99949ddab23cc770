//! The yardstick, against the checker. Needs `scripts/add-onnxruntime` before the site is built.

use std::collections::BTreeSet;

use rten_onnx::onnx::{DataType, GraphProto};
use tensormark_onnx::writer::{floats, model, node, value};
use tensormark_report::Status;
use tensormark_suite::{Engine, Format, OpKind, Suite};

use crate::support::Sandbox;

const EVERY_OPERATION: &str = r#"
margin_percent = 100
contenders = [{ engine = "onnxruntime" }]
cases = [
  { op = "matmul", inputs = [[2, 5, 33], [33, 7]] },
  { op = "matmul", inputs = [[2, 1, 5, 9], [3, 9, 7]] },
  { op = "conv1d", inputs = [[2, 4, 19], [6, 2, 3], [6]], groups = 2, dilation = 2 },
  { op = "conv2d", inputs = [[1, 3, 9, 8], [4, 3, 3, 2]], stride = [2, 1], padding = [[0, 1], [2, 3]] },
  { op = "linear", inputs = [[3, 5], [4, 5], [4]] },
  { op = "linear", inputs = [[2, 3, 5], [4, 5], [4]] },
  { op = "conv3d", inputs = [[1, 2, 4, 5, 6], [3, 2, 2, 2, 2], [3]], padding = [0, 1, 2] },
  { op = "conv_transpose1d", inputs = [[1, 2, 7], [2, 3, 3]], stride = 3, padding = [[1, 0]] },
  { op = "conv_transpose2d", inputs = [[1, 4, 5, 5], [4, 3, 3, 3], [6]], groups = 2, stride = 2, output_padding = [1, 0] },
  { op = "conv_transpose3d", inputs = [[1, 2, 3, 3, 3], [2, 2, 2, 2, 2]], dilation = 2, stride = 2, output_padding = 1 },
  { op = "max_pool2d", inputs = [[1, 2, 8, 9]], kernel = [3, 2], stride = 1, padding = [1, 0] },
  { op = "avg_pool2d", inputs = [[1, 2, 8, 9]], kernel = 3, padding = 1 },
  { op = "softmax", inputs = [[2, 3, 4]], axis = 1 },
  { op = "sum", inputs = [[2, 3, 4]], axis = 0 },
  { op = "mean", inputs = [[37]] },
  { op = "layer_norm", inputs = [[3, 17], [17], [17]], eps = 0.1 },
  { op = "layer_norm", inputs = [[3, 17]] },
  { op = "rms_norm", inputs = [[3, 17], [17]], eps = 0.1 },
  { op = "rms_norm", inputs = [[3, 17]] },
  { op = "add", inputs = [[5], [2, 5]] },
  { op = "mul", inputs = [[2, 1, 4], [3, 1]] },
  { op = "relu", inputs = [[37]] },
  { op = "gelu", inputs = [{ shape = [370], scale = 6 }] },
  { op = "silu", inputs = [{ shape = [370], scale = 6 }] },
  { op = "attention", inputs = [[2, 2, 3, 4], [2, 2, 5, 4], [2, 2, 5, 6]] },
  { op = "attention", inputs = [[1, 2, 3, 4], [1, 2, 5, 4], [1, 2, 5, 4]], causal = true },
  { op = "cast", inputs = [[37]], to = "f16" },
  { op = "cast", inputs = [[37]], to = "f32" },
  { op = "cast", inputs = [[37]], to = "f64" },
]
"#;

const OUT_OF_REACH: &str = r#"
margin_percent = 100
contenders = [
  { engine = "onnxruntime" },
  { engine = "onnxruntime", weights = "q8_0" },
  { engine = "onnxruntime", compute = "f16" },
]
cases = [
  { op = "relu", inputs = [[4]] },
  { op = "relu", inputs = [{ shape = [2, 3], view = [{ transpose = [0, 1] }] }] },
  { op = "quantize", inputs = [[4]] },
  { op = "cast", inputs = [[4]], to = "bf16" },
  { op = "conv_transpose1d", inputs = [[1, 1, 3], [1, 1, 2]], dilation = 2, output_padding = 1 },
]
"#;

#[test]
fn every_operation_that_reaches_it_is_right_in_each_browser() {
    for browser in ["chromium", "firefox"] {
        let (report, _) = Sandbox::new().run(EVERY_OPERATION, &["--browser", browser], 0);
        let covered: BTreeSet<_> = report.suite.cases.iter().map(|case| case.op).collect();
        assert_eq!(covered.len(), OpKind::ALL.len() - 1, "every operation but quantize");
        for result in report.cases.iter().map(|case| &case.results[0]) {
            assert_eq!(result.status, Status::Ok, "{:?}", result.message);
            assert!(result.median_ns.is_some() && result.peak_bytes.is_none());
            assert!(result.notes[0].contains("copying the inputs"));
        }
        assert!(report.environment.modules[0].info.crates.contains_key("onnxruntime-web"));
    }
}

#[test]
fn what_does_not_reach_it_is_unsupported() {
    let (report, _) = Sandbox::new().run(OUT_OF_REACH, &[], 0);
    for (index, row) in report.rows().enumerate() {
        let expected = if index == 0 { Status::Ok } else { Status::Unsupported };
        assert_eq!(row.result().status, expected, "{:?}", row.result().message);
    }
}

#[test]
fn an_imported_model_gets_a_total_on_all_four_engines() {
    let graph = GraphProto {
        input: vec![value("x", DataType::FLOAT, &[4, 8])],
        initializer: vec![floats("w", &[8, 8], &[0.0; 64])],
        node: vec![node("MatMul", &["x", "w"], "h", &[]), node("MatMul", &["h", "w"], "y", &[])],
        ..GraphProto::default()
    };
    let sandbox = Sandbox::new();
    sandbox.write("model.onnx", model(graph, 18));
    sandbox.tensormark(&["import", "model.onnx", "--output", "model.toml"]).exits(0);
    let mut suite: Suite = toml::from_str(&sandbox.read("model.toml")).unwrap();
    suite.contenders = Engine::ALL.iter().map(|&engine| engine.into()).collect();
    suite.margin_percent = 100.0;
    let (report, _) = sandbox.run(&suite.to_text(Format::Toml), &[], 0);
    assert_eq!(report.totals.len(), 4);
    assert!(report.totals.iter().all(|total| total.missing.is_empty() && total.total_ns > 0.0));
}
