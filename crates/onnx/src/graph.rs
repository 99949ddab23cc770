//! A case as an ONNX model of one node, or of two for a linear with batch axes and a bias.

use rten_onnx::onnx::{DataType, GraphProto, NodeProto};
use tensormark_suite::{Case, ConvAxis, ConvGeometry, DType, Op, PoolOptions};

use crate::writer::Attribute::{self, Float, Int, Ints};
use crate::writer::{self, CONTRIB, integers};

/// The first with Attention and RMSNormalization.
const OPSET: i64 = 23;
pub const OUTPUT: &str = "y";

pub struct OneNode {
    pub model: Vec<u8>,
    /// The inputs that every call passes in. The others are constants of the model.
    pub feeds: Vec<Feed>,
}

pub struct Feed {
    pub name: &'static str,
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

/// For a case that [`tensormark_suite::support::lack`] lets through.
pub fn one_node(case: &Case, seed: u64) -> Result<OneNode, String> {
    // PyTorch exports a linear as Gemm only if x is a matrix. Otherwise it is MatMul, on `[in, out]`, and Add.
    let is_spelled_out = case.op == Op::Linear && case.output_shape.len() > 2;
    let (op, attributes) = operator(if is_spelled_out { &Op::Matmul } else { &case.op })?;
    let (mut graph, mut feeds) = (GraphProto::default(), Vec::new());
    let mut names = case.kind.signature().inputs[..case.inputs.len()].to_vec();
    for (position, (&name, input)) in names.iter().zip(&case.inputs).enumerate() {
        let (shape, values) = (input.shape(), case.stored_values(seed, position, |value| value as f32));
        if is_spelled_out && case.is_linear_weight(position) {
            let [made, taken] = [shape[0], shape[1]];
            let transposed: Vec<_> =
                (0..values.len()).map(|at| values[at % made * taken + at / made]).collect();
            graph.initializer.push(writer::floats(name, &[taken, made], &transposed));
        } else if is_weight(case, position) {
            graph.initializer.push(writer::floats(name, &shape, &values));
        } else {
            graph.input.push(writer::value(name, DataType::FLOAT, &shape));
            feeds.push(Feed { name, shape, values });
        }
    }
    match case.op {
        Op::Sum { axis } | Op::Mean { axis } => {
            graph.initializer.push(writer::list("axes", &[axis as i64]));
            names.push("axes");
        }
        // ONNX's norms cannot go without a weight.
        Op::LayerNorm { .. } | Op::RmsNorm { .. } if names.len() == 1 => {
            let row = case.output_shape[case.output_shape.len() - 1];
            graph.initializer.push(writer::floats("ones", &[row], &vec![1.0; row]));
            names.push("ones");
        }
        _ => {}
    }
    let domain = (case.op == Op::Silu).then(|| CONTRIB.into());
    match names[..] {
        [x, weight, bias] if is_spelled_out => graph.node.extend([
            writer::node(op, &[x, weight], "product", &[]),
            writer::node("Add", &["product", bias], OUTPUT, &[]),
        ]),
        _ => graph.node.push(NodeProto { domain, ..writer::node(op, &names, OUTPUT, &attributes) }),
    }
    graph.output.push(writer::value(OUTPUT, data_type(case.output_dtype(DType::F32)), &case.output_shape));
    Ok(OneNode { model: writer::model(graph, OPSET), feeds })
}

/// Never the first input, so the runtime cannot work out the answer when it loads the model.
fn is_weight(case: &Case, position: usize) -> bool {
    match case.op {
        Op::Matmul => position == 1 && case.inputs[1].shape().len() == 2,
        Op::Add | Op::Mul | Op::Attention { .. } => false,
        _ => position > 0,
    }
}

type Attributes = Vec<(&'static str, Attribute)>;

fn operator(op: &Op) -> Result<(&'static str, Attributes), String> {
    Ok(match *op {
        Op::Matmul => ("MatMul", vec![]),
        Op::Linear => ("Gemm", vec![("transB", Int(1))]),
        Op::MaxPool2d(options) => ("MaxPool", pool(&options)),
        Op::AvgPool2d(options) => {
            ("AveragePool", [pool(&options), vec![("count_include_pad", Int(1))]].concat())
        }
        Op::Softmax { axis } => ("Softmax", vec![("axis", Int(axis as i64))]),
        Op::Sum { .. } => ("ReduceSum", vec![("keepdims", Int(0))]),
        Op::Mean { .. } => ("ReduceMean", vec![("keepdims", Int(0))]),
        Op::LayerNorm { eps } => ("LayerNormalization", vec![("epsilon", Float(eps as f32))]),
        Op::RmsNorm { eps } => ("RMSNormalization", vec![("epsilon", Float(eps as f32))]),
        Op::Add => ("Add", vec![]),
        Op::Mul => ("Mul", vec![]),
        Op::Relu => ("Relu", vec![]),
        Op::Gelu => ("Gelu", vec![]),
        // What the runtime itself makes of x * sigmoid(x).
        Op::Silu => ("QuickGelu", vec![("alpha", Float(1.0))]),
        Op::Attention { causal, .. } => ("Attention", vec![("is_causal", Int(causal.into()))]),
        Op::Cast { to } => ("Cast", vec![("to", Int(data_type(to).0.into()))]),
        Op::Conv1d(_)
        | Op::Conv2d(_)
        | Op::Conv3d(_)
        | Op::ConvTranspose1d(_)
        | Op::ConvTranspose2d(_)
        | Op::ConvTranspose3d(_) => conv(&op.conv_geometry().expect("a convolution")),
        Op::Quantize(_) => return Err("no ONNX node does this operation".into()),
    })
}

fn conv(geometry: &ConvGeometry) -> (&'static str, Attributes) {
    let each = |option: fn(&ConvAxis) -> usize| -> Vec<_> {
        geometry.axes.iter().map(|axis| option(axis) as i64).collect()
    };
    let mut attributes = vec![
        ("strides", Ints(each(|axis| axis.stride))),
        ("pads", Ints([each(|axis| axis.padding.0), each(|axis| axis.padding.1)].concat())),
        ("dilations", Ints(each(|axis| axis.dilation))),
        ("group", Int(geometry.groups as i64)),
    ];
    if !geometry.transposed {
        return ("Conv", attributes);
    }
    attributes.push(("output_padding", Ints(each(|axis| axis.output_padding))));
    ("ConvTranspose", attributes)
}

fn pool(options: &PoolOptions) -> Attributes {
    vec![
        ("kernel_shape", Ints(integers(&options.kernel))),
        ("strides", Ints(integers(&options.stride))),
        ("pads", Ints(integers(&options.padding).repeat(2))),
    ]
}

fn data_type(dtype: DType) -> DataType {
    match dtype {
        DType::F32 => DataType::FLOAT,
        DType::F64 => DataType::DOUBLE,
        DType::F16 => DataType::FLOAT16,
        DType::Bf16 => DataType::BFLOAT16,
    }
}
