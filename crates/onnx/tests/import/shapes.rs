//! Symbolic dimensions, and shapes on their way through nodes that are no layers.

use rten_onnx::onnx::DataType;
use tensormark_onnx::ImportOutcome::NeedsDims;
use tensormark_onnx::writer::Attribute::{Graph, Int, Text};
use tensormark_onnx::writer::{floats, value};

use crate::model::{Model, assert_cases, failure, imported, ints, outcome};

fn symbolic() -> Vec<u8> {
    Model::of(&[0, 0, 4]).symbolic(0, Some("tokens")).symbolic(1, None).nodes("y = Relu x").bytes()
}

#[test]
fn dimensions_are_asked_for_by_name() {
    assert_eq!(outcome(symbolic(), &[]), NeedsDims(vec!["tokens".into(), "x_dim1".into()]));
    assert_eq!(outcome(symbolic(), &[("tokens", 2)]), NeedsDims(vec!["x_dim1".into()]));
    let suite = imported(symbolic(), &[("tokens", 2), ("x_dim1", 3)]).suite;
    assert_cases(&suite, &["{op='relu', inputs=[[2,3,4]]}"]);
}

#[test]
fn a_size_that_fits_no_dimension_is_refused() {
    let unknown = failure(symbolic(), &[("token", 2)]);
    assert_eq!(unknown, "the model's inputs have no dimension `token`; they have tokens, x_dim1");
    assert!(failure(Model::of(&[2]).nodes("y = Relu x").bytes(), &[("batch", 1)]).contains("fixed"));
    assert!(failure(symbolic(), &[("tokens", u64::MAX)]).contains("limit"));
}

#[test]
fn sizes_that_the_model_cannot_take_are_refused_with_the_node() {
    // As a table of 512 positions is sliced to the number of tokens.
    let model = Model::of(&[0, 4]).symbolic(0, Some("tokens")).weight("table", &[512, 4]);
    let model = model.list("zero", &[0]).nodes("s = Shape x; n = Gather s zero; p = Slice table zero n");
    let bytes = model.nodes("r = Relu x; y = Add r p").bytes();
    assert_eq!(imported(bytes.clone(), &[("tokens", 512)]).suite.cases.len(), 2);
    assert_eq!(
        failure(bytes, &[("tokens", 600)]),
        "the model cannot run at tokens = 600: the Add node `y` gets 600×4 and 512×4, which do not fit together"
    );
    let x = || Model::of(&[1, 2, 3]).nodes("kept = Relu x");
    for model in [
        x().nodes("y = MatMul x x"),
        x().list("to", &[4, 2]).nodes("y = Reshape x to"),
        x().weight("w", &[1, 3, 1]).nodes("y = Conv x w"),
        x().weight("w", &[1, 2, 4]).nodes("y = Conv x w"),
        x().weight("w", &[1, 2, 4]).nodes("y = Concat x w"),
    ] {
        assert!(failure(model.bytes(), &[]).contains("node `y` gets 1×2×3 and"));
    }
}

#[test]
fn a_computed_shape_is_followed() {
    let model = Model::of(&[2, 6, 8]).list("zero", &[0]).list("two", &[2]).list("rest", &[-1]);
    let model = model
        .nodes("s = Shape x; front = Slice s zero two; width = Gather s two; half = Div width two")
        .nodes("to = Concat front rest half; r = Reshape x to")
        .node("y = Transpose r", &[("perm", ints(&[0, 2, 1, 3]))]);
    assert_eq!(model.shape_of_y(), [2, 2, 6, 4]);
}

#[test]
fn pytorchs_padding_is_followed() {
    // pad(x, (1, 2, 3, 4)): the last axis comes first.
    let model = Model::of(&[10, 20]).list("pad", &[1, 2, 3, 4]).list("pairs", &[-1, 2]);
    let model = model.list("back", &[-1]).list("past", &[i64::MIN + 1]).list("zero", &[0]);
    let model = model.nodes("m = Reshape pad pairs; r = Slice m back past zero back; t = Transpose r");
    assert_eq!(model.nodes("pads = Reshape t back; y = Pad x pads").shape_of_y(), [17, 23]);
}

#[test]
fn shapes_pass_through_recurrent_and_fused_attention_nodes() {
    let x = || Model::of(&[5, 1, 8]);
    let lstm = [("hidden_size", Int(6)), ("direction", Text("bidirectional"))];
    assert_eq!(x().node("y = LSTM x", &lstm).shape_of_y(), [5, 2, 1, 6]);
    assert_eq!(x().node("all y = LSTM x", &lstm).shape_of_y(), [2, 1, 6]);
    let heads = [("num_heads", Int(2)), ("kv_num_heads", Int(1))];
    assert_eq!(x().node("y = MultiHeadAttention x x x", &heads).shape_of_y(), [5, 1, 8]);
    assert_eq!(x().node("y = GroupQueryAttention x", &heads).shape_of_y(), [5, 1, 4]);
}

#[test]
fn noise_is_no_constant() {
    let model = Model::opset(18).weight("w", &[4]).nodes("noise = RandomNormalLike w; y = Relu noise");
    model.gives(&["{op='relu', inputs=[[4]]}"]);
}

#[test]
fn arguments_may_be_attributes_or_inputs() {
    let x = || Model::of(&[2, 6]).list("one", &[1]).list("end", &[i64::MAX]).list("pads", &[0, 1, 2, 3]);
    let (one, end) = (|| ints(&[1]), ints(&[i64::MAX]));
    for (old, attributes, new, shape) in [
        ("y = Unsqueeze x", vec![("axes", one())], "y = Unsqueeze x one", &[2, 1, 6][..]),
        ("y = Slice x", vec![("starts", one()), ("ends", end)], "y = Slice x one end", &[1, 6]),
        ("y = Pad x", vec![("pads", ints(&[0, 1, 2, 3]))], "y = Pad x pads", &[4, 10]),
        ("a y = Split x", vec![("split", ints(&[1, 1]))], "a y = Split x", &[1, 6]),
    ] {
        assert_eq!(x().node(old, &attributes).shape_of_y(), shape);
        assert_eq!(x().nodes(new).shape_of_y(), shape);
    }
}

#[test]
fn resizing_takes_fractional_scales_and_computed_sizes() {
    let x = Model::of(&[1, 2, 5, 8]).constant(floats("scales", &[4], &[1.0, 1.0, 1.5, 0.5]));
    assert_eq!(x.clone().nodes("y = Resize x _ scales").shape_of_y(), [1, 2, 7, 4]);
    let sized = x.nodes("s = Shape x").node("f = Cast s", &[("to", Int(1))]).nodes("m = Mul f scales");
    let sized = sized.node("sizes = Cast m", &[("to", Int(7))]).nodes("y = Resize x _ _ sizes");
    assert_eq!(sized.shape_of_y(), [1, 2, 7, 4]);
}

#[test]
fn an_unknown_shape_names_its_cause_unless_the_file_declares_it() {
    let mut model = Model::of(&[2, 3]).nodes("odd = Mystery x; t = Tanh odd; y = Relu t");
    assert!(model.reason_for_y().starts_with("shapes are unknown after the Mystery node `odd`"));
    model.graph.value_info.push(value("odd", DataType::FLOAT, &[7]));
    model.gives(&["{op='relu', inputs=[[7]]}"]);
}

#[test]
fn another_domains_operator_is_not_the_standard_one() {
    let mut model = Model::of(&[2]).nodes("y = Relu x");
    model.graph.node[0].domain = Some("mine".into());
    assert!(failure(model.bytes(), &[]).contains("1 × mine.Relu (a suite has no such operation)"));
}

#[test]
fn the_nodes_of_a_subgraph_are_listed() {
    let branch = Graph(Model::opset(18).nodes("inner = Relu x").graph);
    let model = Model::of(&[2]).node("y = If x", &[("then_branch", branch)]).nodes("z = Relu x");
    let lines = model.imported().left_out_lines();
    assert_eq!(
        lines,
        [
            "1 × Relu (inside a subgraph): an unknown share of the arithmetic",
            "1 × If (subgraphs are not followed): no arithmetic"
        ]
    );
}
