//! Each kind of node, and the forms that a suite cannot hold.

use rten_onnx::onnx::DataType;
use tensormark_onnx::graph::one_node;
use tensormark_onnx::writer::Attribute::{Float, Int, Text};

use crate::model::{Model, assert_cases, imported, ints, suite_of};

#[test]
fn equal_layers_become_one_named_case() {
    let model = Model::of(&[2, 4]).weight("w", &[4, 4]).weight("v", &[4, 4]);
    let model = model.nodes("a = MatMul x w; b = Tanh a; c = MatMul b v; d = Tanh c; y = Relu d");
    model.gives(&["{op='linear', inputs=[[2,4],[4,4]], count=2}", "{op='relu', inputs=[[2,4]]}"]);
    let imported = model.imported();
    assert_eq!(imported.suite.cases[0].name.as_deref(), Some("linear 2×4, 4×4"));
    assert_eq!(
        imported.left_out_lines(),
        ["2 × Tanh (a suite has no such operation): 45.2% of the arithmetic"]
    );
    assert_eq!(imported.suite.left_out[0].nodes, ["b", "d"]);
}

#[test]
fn layers_that_differ_only_in_padding_get_two_names() {
    let model = Model::of(&[1, 1, 8]).weight("w", &[1, 1, 3]).nodes("a = Conv x w");
    let cases = model.node("b = Conv x w", &[("pads", ints(&[1, 1]))]).imported().suite.plan().unwrap().cases;
    assert_eq!([&cases[0].name, &cases[1].name], ["conv1d 1×1×8, 1×1×3", "conv1d 1×1×8, 1×1×3 #2"]);
}

#[test]
fn the_yardsticks_graphs_import_as_the_cases_they_came_from() {
    let cases = [
        "{op='matmul', inputs=[[2,3,4],[2,4,5]]}",
        "{op='linear', inputs=[[3,4],[5,4],[5]]}",
        "{op='linear', inputs=[[2,3,4],[5,4]]}",
        "{op='linear', inputs=[[2,3,4],[5,4],[5]]}",
        "{op='conv1d', inputs=[[1,4,9],[6,2,3],[6]], groups=2, dilation=2}",
        "{op='conv2d', inputs=[[1,2,9,8],[3,2,3,2]], stride=[2,1], padding=[[0,1],[2,3]]}",
        "{op='conv3d', inputs=[[1,2,4,5,6],[3,2,2,2,2]], padding=[0,1,2]}",
        "{op='conv_transpose2d', inputs=[[1,4,5,5],[4,3,3,3],[6]], groups=2, stride=2, output_padding=[1,0]}",
        "{op='max_pool2d', inputs=[[1,2,8,8]], kernel=[3,2], stride=1, padding=[1,0]}",
        "{op='avg_pool2d', inputs=[[1,2,8,8]], kernel=3, padding=1}",
        "{op='softmax', inputs=[[2,3,4]], axis=1}",
        "{op='sum', inputs=[[2,3,4]], axis=0}",
        "{op='mean', inputs=[[2,3,4]]}",
        "{op='layer_norm', inputs=[[2,4],[4],[4]], eps=1e-12}",
        "{op='rms_norm', inputs=[[2,4],[4]], eps=1e-6}",
        "{op='mul', inputs=[[2,1,4],[3,1]]}",
        "{op='gelu', inputs=[[7]]}",
        "{op='silu', inputs=[[7]]}",
        "{op='attention', inputs=[[1,2,3,4],[1,2,5,4],[1,2,5,6]], causal=true}",
    ];
    for written in cases {
        let case = &suite_of(&[written]).plan().unwrap().cases[0];
        assert_cases(&imported(one_node(case, 0).unwrap().model, &[]).suite, &[written]);
    }
}

#[test]
fn pads_list_every_beginning_and_then_every_end() {
    let model = Model::of(&[1, 1, 8, 8]).weight("w", &[1, 1, 3, 3]);
    let model = model.node("y = Conv x w", &[("pads", ints(&[0, 1, 2, 3]))]);
    model.gives(&["{op='conv2d', inputs=[[1,1,8,8],[1,1,3,3]], padding=[[0,2],[1,3]]}"]);
    assert_eq!(model.shape_of_y(), [1, 1, 8, 10]);
}

#[test]
fn auto_pad_becomes_explicit_padding() {
    for (op, mode, padding, output) in [
        ("Conv", "SAME_UPPER", "[[0,1],[1,1]]", [4, 4]),
        ("Conv", "SAME_LOWER", "[[1,0],[1,1]]", [4, 4]),
        ("Conv", "VALID", "0", [3, 3]),
        ("ConvTranspose", "SAME_UPPER", "[[0,1],[0,1]]", [16, 14]),
        ("ConvTranspose", "SAME_LOWER", "[[1,0],[1,0]]", [16, 14]),
    ] {
        let model = Model::of(&[1, 2, 8, 7]).weight("w", &[2, 2, 3, 3]);
        let model =
            model.node(&format!("y = {op} x w"), &[("auto_pad", Text(mode)), ("strides", ints(&[2, 2]))]);
        let op = if op == "Conv" { "conv2d" } else { "conv_transpose2d" };
        model.gives(&[&format!("{{op='{op}', inputs=[[1,2,8,7],[2,2,3,3]], stride=2, padding={padding}}}")]);
        assert_eq!(model.shape_of_y()[2..], output);
    }
}

#[test]
fn a_transposed_convolution_reaches_its_output_shape() {
    for (size, option) in [(9, "padding=[[1,1]]"), (12, "output_padding=1")] {
        Model::of(&[1, 1, 5])
            .weight("w", &[1, 1, 3])
            .node("y = ConvTranspose x w", &[("strides", ints(&[2])), ("output_shape", ints(&[size]))])
            .gives(&[&format!("{{op='conv_transpose1d', inputs=[[1,1,5],[1,1,3]], stride=2, {option}}}")]);
    }
}

#[test]
fn gemm_is_linear_on_a_weight_and_views_an_activation() {
    let model = Model::of(&[2, 4]).weight("w", &[5, 4]).weight("b", &[5]);
    let model = model.node("y = Gemm x w b", &[("transB", Int(1))]);
    model.gives(&["{op='linear', inputs=[[2,4],[5,4],[5]]}"]);

    let model = Model::of(&[4, 2]).input("k", &[5, 4]);
    model.node("y = Gemm x k", &[("transA", Int(1)), ("transB", Int(1)), ("alpha", Float(0.5))]).gives(&[
        "{op='matmul', inputs=[{shape=[4,2], view=[{transpose=[0,1]}]}, {shape=[5,4], view=[{transpose=[0,1]}]}]}",
        "{op='mul', inputs=[[2,5],[1]]}",
    ]);
}

#[test]
fn only_a_constant_per_feature_that_nothing_else_precedes_is_a_bias() {
    let model = || {
        Model::of(&[5, 4]).weight("w", &[4, 5]).weight("b", &[5]).weight("column", &[5, 1]).input("v", &[5])
    };
    model().nodes("p = MatMul x w; y = Add b p").gives(&["{op='linear', inputs=[[5,4],[5,4],[5]]}"]);
    for rest in ["y = Add p column", "y = Add p v", "y = Add p b; also = Relu p"] {
        let cases = model().nodes("p = MatMul x w").nodes(rest).imported().suite.cases;
        assert_eq!((cases[0].inputs.len(), cases[1].op.name()), (2, "add"), "{rest}");
    }
}

#[test]
fn a_vector_in_a_matmul_is_one_row_or_column() {
    let row = Model::of(&[4]).weight("w", &[3, 4, 5]).nodes("y = MatMul x w");
    row.gives(&["{op='matmul', inputs=[[1,4],[3,4,5]]}"]);
    assert_eq!(row.shape_of_y(), [3, 5]);
    let column = Model::of(&[3, 2, 4]).weight("w", &[4]).nodes("y = MatMul x w");
    column.gives(&["{op='linear', inputs=[[3,2,4],[1,4]]}"]);
    assert_eq!(column.shape_of_y(), [3, 2]);
}

#[test]
fn quantized_layers_become_float_layers_of_the_same_shape() {
    let model = Model::of(&[2, 32]).weight("w", &[32, 8]).weight("packed", &[8, 1, 16]).number("s", 0.1);
    model
        .nodes("q scale zero = DynamicQuantizeLinear x; a = MatMulInteger q w zero")
        .nodes("b = QLinearMatMul q s s w s s s s; c = DynamicQuantizeMatMul x w s")
        .node("d = MatMulNBits x packed s", &[("K", Int(32)), ("N", Int(8))])
        .gives(&["{op='linear', inputs=[[2,32],[8,32]], count=4}"]);

    let model = Model::opset(13).typed_input("x", DataType::UINT8, &[1, 2, 5]).number("s", 0.1);
    let model = model.weight("w", &[3, 2, 2]).weight("b", &[3]);
    model
        .nodes("c = QLinearConv x s s w s s s s b; y = QLinearAdd c s s c s s s s")
        .gives(&["{op='conv1d', inputs=[[1,2,5],[3,2,2],[3]]}", "{op='add', inputs=[[1,3,4],[1,3,4]]}"]);
}

#[test]
fn pooling_strides_by_one_unless_told_and_may_be_global() {
    let pool = Model::of(&[1, 2, 9]).node("y = MaxPool x", &[("kernel_shape", ints(&[3]))]);
    pool.gives(&["{op='max_pool2d', inputs=[[1,2,1,9]], kernel=[1,3], stride=1}"]);
    let global = Model::of(&[1, 2, 7, 5]).nodes("y = GlobalAveragePool x");
    global.gives(&["{op='avg_pool2d', inputs=[[1,2,7,5]], kernel=[7,5]}"]);
    assert_eq!(global.shape_of_y(), [1, 2, 1, 1]);
}

#[test]
fn pooling_that_a_suite_cannot_express_is_left_out_but_keeps_its_shape() {
    let pool = |size, option| {
        let window = [("kernel_shape", ints(&[3, 3])), ("strides", ints(&[2, 2])), option];
        Model::of(&[1, 1, size, size]).node("y = AveragePool x", &window)
    };
    for (option, word, output) in [
        (("ceil_mode", Int(1)), "ceil_mode", 4),
        (("dilations", ints(&[2, 2])), "dilations", 2),
        (("pads", ints(&[1, 1, 1, 1])), "count_include_pad", 4),
    ] {
        assert!(pool(8, option.clone()).reason_for_y().contains(word));
        assert_eq!(pool(8, option).shape_of_y(), [1, 1, output, output]);
    }
    pool(9, ("ceil_mode", Int(1))).gives(&["{op='avg_pool2d', inputs=[[1,1,9,9]], kernel=3, stride=2}"]);
}

#[test]
fn softmax_flattens_before_opset_13() {
    let softmax = |opset| Model::opset(opset).input("x", &[2, 3, 4]).nodes("y = Softmax x");
    softmax(11).gives(&["{op='softmax', inputs=[[2,12]]}"]);
    softmax(13).gives(&["{op='softmax', inputs=[[2,3,4]]}"]);
}

#[test]
fn reductions_take_axes_from_an_attribute_or_an_input() {
    let x = Model::of(&[2, 3, 4, 5]);
    let expected = ["{op='mean', inputs=[[2,12,5]], axis=1}"];
    x.clone().node("y = ReduceMean x", &[("axes", ints(&[-2, 1]))]).gives(&expected);
    x.clone().list("axes", &[1, 2]).nodes("y = ReduceMean x axes").gives(&expected);
    x.clone().nodes("y = ReduceSum x").gives(&["{op='sum', inputs=[[120]]}"]);
    assert!(x.list("axes", &[0, 2]).nodes("y = ReduceSum x axes").reason_for_y().contains("next to each"));
}

#[test]
fn a_norm_over_several_axes_joins_them() {
    let model = Model::of(&[2, 3, 4]).weight("w", &[3, 4]);
    let model = model.node("y = LayerNormalization x w", &[("axis", Int(1))]);
    model.gives(&["{op='layer_norm', inputs=[[2,12],[12]]}"]);
}

#[test]
fn a_fused_node_gives_each_of_its_layers() {
    let model = Model::of(&[1, 3, 4]).weight("w", &[4]);
    model.nodes("a = SkipLayerNormalization x x w w; y = BiasGelu a w").gives(&[
        "{op='add', inputs=[[1,3,4],[1,3,4]]}",
        "{op='layer_norm', inputs=[[1,3,4],[4],[4]], eps=1e-12}",
        "{op='add', inputs=[[1,3,4],[4]]}",
        "{op='gelu', inputs=[[1,3,4]]}",
    ]);
}

#[test]
fn old_broadcasting_lines_up_at_its_axis() {
    let model = Model::opset(6).input("x", &[1, 3, 4, 5]).weight("b", &[3]);
    let model = model.node("y = Add x b", &[("broadcast", Int(1)), ("axis", Int(1))]);
    model.gives(&["{op='add', inputs=[[1,3,4,5],[3,1,1]]}"]);
}

#[test]
fn what_is_no_layer_or_would_not_validate_is_left_out() {
    let ids = Model::opset(18).typed_input("x", DataType::INT64, &[4]);
    for (model, words) in [
        (ids.nodes("y = Add x x"), "integers"),
        (Model::of(&[4]).weight("w", &[4]).nodes("y = Mul w w"), "only on weights"),
        (Model::of(&[4]).node("y = Gelu x", &[("approximate", Text("tanh"))]), "tanh"),
        (Model::of(&[20_000, 20_000]).nodes("y = Relu x"), "too large"),
        (Model::of(&[1; 7]).nodes("y = Relu x"), "axes"),
    ] {
        assert!(model.reason_for_y().contains(words), "{}", model.reason_for_y());
    }
}
