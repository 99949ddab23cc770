//! What an import says of the work that it leaves out.

use tensormark_onnx::writer::Attribute::{Graph, Int};
use tensormark_suite::{Format, Plan};

use crate::model::{Model, failure};

#[test]
fn a_recurrent_layer_holds_its_share_and_costs_the_total_its_verdict() {
    let model = Model::of(&[10, 1, 8]).weight("w", &[1, 24, 8]).weight("r", &[1, 24, 6]);
    let suite = model.node("h = LSTM x w r", &[("hidden_size", Int(6))]).nodes("y = Relu h").imported().suite;
    // 10 steps of 2 × 24 × (8 + 6), beside a ReLU of 60.
    assert_eq!(suite.left_out_percent(), Some(99.1));
    assert!(suite.workload && !suite.is_whole());
    assert_eq!(
        Plan::parse(&suite.to_text(Format::Toml), Format::Toml).unwrap().suite.left_out,
        suite.left_out
    );
}

#[test]
fn moves_hold_no_arithmetic_and_a_strange_node_an_unknown_share() {
    let share =
        |nodes| Model::of(&[4, 4]).nodes("kept = Relu x").nodes(nodes).imported().suite.left_out_percent();
    assert_eq!(share("t = Transpose x; s = Shape t; y = Reshape t s"), Some(0.0));
    assert_eq!(share("y = Sub x x"), Some(50.0));
    assert_eq!(share("y = Mystery x"), None);
}

#[test]
fn a_quantized_file_gives_the_layers_of_the_float_one_and_says_so() {
    for (x, w, b, op, case) in [
        (&[2, 4][..], &[4, 3][..], &[3][..], "MatMul", "{op='linear', inputs=[[2,4],[3,4],[3]]}"),
        (&[1, 2, 5], &[3, 2, 2], &[1, 3, 1], "Conv", "{op='conv1d', inputs=[[1,2,5],[3,2,2],[3]]}"),
    ] {
        let model = Model::of(x).weight("w", w).weight("b", b).weight("scales", b);
        let model = model
            .nodes(&format!("q s z = DynamicQuantizeLinear x; both = Mul s scales; p = {op}Integer q w z"))
            .node("f = Cast p", &[("to", Int(1))])
            .nodes("r = Mul f both; y = Add r b");
        model.gives(&[case]);
        let suite = model.imported().suite;
        assert!(suite.is_whole() && suite.caveats().concat().contains("Float layers"));
        assert_eq!(suite.left_out.iter().find(|part| part.what == "Mul").unwrap().nodes, ["both", "r"]);
    }
    assert!(!Model::of(&[4]).nodes("y = Relu x").imported().suite.float_stand_in);
}

#[test]
fn a_model_without_a_layer_gets_a_short_refusal_with_a_remedy() {
    let branch = (0..500).fold(Model::opset(18), |model, nth| model.nodes(&format!("y{nth} = Op{nth} x")));
    let refusal =
        failure(Model::of(&[2]).node("y = If x", &[("then_branch", Graph(branch.graph))]).bytes(), &[]);
    assert!(refusal.len() < 1000 && refusal.contains("Export it"), "{refusal}");
}
