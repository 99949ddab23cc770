//! Layers that exporters spell out in several nodes.

use tensormark_suite::OpKind;

use crate::model::Model;

const LAYER_NORM: &str = "m = ReduceMean x axes; d = Sub x m; p = Pow d two; v = ReduceMean p axes; \
    e = Add v eps; s = Sqrt e; n = Div d s; g = Mul n w; y = Add g w";

fn model(axis: i64, nodes: &str) -> Model {
    let numbers = [("half", 0.5), ("one", 1.0), ("two", 2.0), ("root", 2_f32.sqrt()), ("eps", 1e-6)];
    let model = Model::of(&[3, 8]).weight("w", &[8]).list("axes", &[axis]);
    numbers.into_iter().fold(model, |model, (name, value)| model.number(name, value)).nodes(nodes)
}

#[test]
fn each_pattern_is_one_case_and_leaves_nothing_out() {
    let rms_norm = "p = Pow x two; v = ReduceMean p axes; e = Add v eps; s = Sqrt e; r = Div one s; \
        n = Mul x r; y = Mul w n";
    let gate = "d = Div x root; e = Erf d; g = Add e one";
    for (nodes, case) in [
        (LAYER_NORM, "{op='layer_norm', inputs=[[3,8],[8],[8]], eps=1e-6}"),
        (rms_norm, "{op='rms_norm', inputs=[[3,8],[8]], eps=1e-6}"),
        (&format!("{gate}; m = Mul x g; y = Mul m half"), "{op='gelu', inputs=[[3,8]]}"),
        (&format!("{gate}; m = Mul half x; y = Mul m g"), "{op='gelu', inputs=[[3,8]]}"),
        ("s = Sigmoid x; y = Mul s x", "{op='silu', inputs=[[3,8]]}"),
    ] {
        model(-1, nodes).gives(&[case]);
        assert_eq!(model(-1, nodes).imported().suite.left_out, []);
    }
}

#[test]
fn a_near_miss_is_not_taken_for_the_pattern() {
    for (model, not) in [
        (model(0, LAYER_NORM), OpKind::LayerNorm),
        (model(-1, "d = Div x two; e = Erf d; g = Add e one; m = Mul x g; y = Mul m half"), OpKind::Gelu),
        (model(-1, "r = Relu x; s = Sigmoid r; y = Mul s x"), OpKind::Silu),
        (model(-1, "s = Sigmoid x; y = Mul s x; also = Relu s"), OpKind::Silu),
    ] {
        let ops: Vec<_> = model.imported().suite.cases.iter().map(|case| case.op).collect();
        assert!(!ops.contains(&not) && ops.contains(&OpKind::Mul), "{ops:?}");
    }
}
