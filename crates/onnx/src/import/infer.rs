//! The shapes of one node's outputs, by rten-shape-inference wherever it has the rule.
//!
//! That library trusts its caller, so values that it would index or allocate by are checked here.

use rten_onnx::onnx::DataType;
use rten_shape_inference::{
    BinaryOp, InferShapes, InferShapesError, ReductionOp, SymExpr, SymTensor, SymbolGen, UnaryOp, VariadicOp,
    ops,
};

use super::fold;
use super::node::Node;
use super::product::{MATMULS, Product};
use super::tensor::{MISFIT, MISMATCH, MOST_ELEMENTS, MOST_VALUES, Tensor, is_float};
use super::window::Window;

pub const NO_RULE: &str = "there is no rule for its output";

/// The first output has the shape of the first input.
pub const SAME_SHAPE: &str = "Abs Acos Asin Atan BatchNormalization BiasGelu Cast CastLike Ceil Celu Clip Cos \
    Cosh CumSum DequantizeLinear Dropout Elu Erf Exp FastGelu Floor Gelu GroupNormalization HardSigmoid \
    HardSwish Hardmax Identity InstanceNormalization IsInf IsNaN LRN LayerNormalization LeakyRelu Log \
    LogSoftmax LpNormalization Mish Neg Not PRelu QLinearLeakyRelu QLinearSigmoid QLinearSoftmax \
    QuantizeLinear QuickGelu RMSNormalization RandomNormalLike RandomUniformLike Reciprocal Relu \
    RotaryEmbedding Round ScatterElements ScatterND Selu Sigmoid Sign SimplifiedLayerNormalization Sin Sinh \
    Softmax Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu Trilu";
pub const BROADCASTING: &str = "Add Div Max Mean Min Mod Mul Pow Sub Sum Where";
pub const LOGICAL: &str = "And Equal Greater GreaterOrEqual Less LessOrEqual Or Xor";

type Outputs = Result<Vec<Tensor>, String>;

pub fn is_among(op: &str, names: &str) -> bool {
    names.split(' ').any(|name| name == op)
}

/// May stop short of the node's last outputs.
pub fn outputs(node: &Node) -> Outputs {
    let finish = |tensor: Tensor| {
        let tensor = Tensor { float: makes_floats(node, &tensor), ..tensor };
        let values = tensor.values.clone().or_else(|| fold::values(node, &tensor));
        tensor.holding(values)
    };
    Ok(shapes(node)?.into_iter().map(finish).collect())
}

fn makes_floats(node: &Node, output: &Tensor) -> bool {
    let like = |position| node.input(position).is_ok_and(|input| input.float);
    match node.op.as_str() {
        "Constant" | "ConstantOfShape" => output.float,
        "Cast" => is_float(DataType(narrow(node.int("to").unwrap_or(0)))),
        "CastLike" | "Where" => like(1),
        "DequantizeLinear" | "MatMulIntegerToFloat" => true,
        "ArgMax" | "ArgMin" | "Shape" | "Size" | "QuantizeLinear" => false,
        op => !is_among(op, LOGICAL) && like(0),
    }
}

fn shapes(node: &Node) -> Outputs {
    let all = |rule: &dyn InferShapes| {
        let inputs = (0..node.inputs.len()).map(|position| node.optional(position));
        apply(rule, &inputs.collect::<Result<Vec<_>, _>>()?)
    };
    let with = |rule: &dyn InferShapes, argument: &str| {
        let integers = node.argument(argument, 1)?.map(|argument| argument.integers()).transpose()?;
        let argument = integers.map(|integers| Tensor::list(integers.into_iter().map(|value| value as f64)));
        apply(rule, &[Some(node.input(0)?), argument.as_ref()])
    };
    let axis = |default| narrow(node.int("axis").unwrap_or(default));
    let heads = |name| node.int(name).map(|heads| heads.clamp(1, u16::MAX.into()) as u32);
    match node.op.as_str() {
        op if is_among(op, SAME_SHAPE) || node.flag("broadcast") && op != "Gemm" => {
            apply(&UnaryOp, &[Some(node.input(0)?)])
        }
        op if is_among(op, BROADCASTING) || is_among(op, LOGICAL) => all(&VariadicOp),
        "QLinearAdd" | "QLinearMul" => apply(&BinaryOp, &node.operands()?.map(Some)),
        op if op.starts_with("Reduce") => reduce(node, node.reduced_axes()?),
        "ArgMax" | "ArgMin" => reduce(node, vec![node.input(0)?.axis(axis(0).into())?]),
        op if is_among(op, MATMULS) => Ok(vec![Product::of(node)?.output]),
        "Conv" | "ConvInteger" | "QLinearConv" | "ConvTranspose" | "MaxPool" | "AveragePool" | "LpPool" => {
            Ok(vec![Window::of(node)?.output])
        }
        "GlobalAveragePool" | "GlobalMaxPool" | "QLinearGlobalAveragePool" => all(&ops::GlobalPool),
        "SkipLayerNormalization" | "SkipSimplifiedLayerNormalization" => all(&ops::SkipLayerNormalization),
        "DynamicQuantizeLinear" => all(&ops::DynamicQuantizeLinear),
        "Attention" if node.attribute("num_heads").is_none() => {
            all(&ops::Attention { q_num_heads: heads("q_num_heads"), kv_num_heads: heads("kv_num_heads") })
        }
        "MultiHeadAttention" => {
            all(&ops::MultiHeadAttention { num_heads: heads("num_heads").ok_or(MISFIT)? })
        }
        "GroupQueryAttention" => {
            let (num_heads, kv_num_heads) = heads("num_heads").zip(heads("kv_num_heads")).ok_or(MISFIT)?;
            all(&ops::GroupQueryAttention { num_heads, kv_num_heads })
        }
        "LSTM" | "DynamicQuantizeLSTM" | "GRU" | "RNN" if !node.flag("layout") => recurrent(node),
        "Constant" => Ok(vec![constant(node)?]),
        "ConstantOfShape" => Ok(vec![constant_of_shape(node)?]),
        "Range" if (0..3).all(|position| node.input(position).is_ok_and(|bound| bound.len() == 1)) => {
            all(&ops::Range)
        }
        "Shape" => {
            all(&ops::Shape { start: node.int("start").map(narrow), end: node.int("end").map(narrow) })
        }
        "Size" => all(&ops::Size),
        "Reshape" => relabel(node, with(&ops::Reshape { allow_zero: node.flag("allowzero") }, "shape")?),
        "Flatten" => relabel(node, all(&ops::Flatten { axis: axis(1) })?),
        "Squeeze" => relabel(node, with(&ops::Squeeze, "axes")?),
        "Unsqueeze" => relabel(node, unsqueeze(node)?),
        "Expand" => with(&ops::Expand, "shape"),
        "Tile" => with(&ops::Tile, "repeats"),
        "Pad" if node.inputs.len() == 1 => with(&ops::Pad, "pads"),
        "Pad" => all(&ops::Pad),
        "Transpose" => {
            let perm =
                node.ints("perm").map(|perm| perm.iter().map(|&axis| axis as usize).collect::<Vec<_>>());
            all(&ops::Transpose { perm: perm.as_deref() })
        }
        "Concat" => check_concat(node).and_then(|()| all(&ops::Concat { axis: axis(0) })),
        "Gather" => all(&ops::Gather { axis: axis(0) }),
        "GatherElements" => all(&ops::GatherElements),
        "GatherND" => {
            all(&ops::GatherND { batch_dims: narrow(node.int("batch_dims").unwrap_or(0)).max(0) as usize })
        }
        "DepthToSpace" => all(&ops::DepthToSpace { block_size: node.int("blocksize").unwrap_or(0) as u32 }),
        "Einsum" => all(&ops::Einsum { equation: node.text("equation").unwrap_or_default() }),
        "GridSample" => all(&ops::GridSample),
        "Slice" => slice(node),
        "Split" => split(node, axis(0)),
        "Resize" | "Upsample" => Ok(vec![resize(node)?]),
        _ => Err(NO_RULE.into()),
    }
}

pub fn apply(rule: &dyn InferShapes, inputs: &[Option<&Tensor>]) -> Outputs {
    let inputs: Vec<_> = inputs.iter().map(|input| input.map(symbolic)).collect();
    let outputs = rule.infer_shapes(inputs.into(), &mut SymbolGen::new()).map_err(|error| match error {
        InferShapesError::IncompatibleShapes => MISMATCH,
        _ => MISFIT,
    })?;
    outputs.iter().map(concrete).collect()
}

fn symbolic(tensor: &Tensor) -> SymTensor {
    let whole = tensor.values.as_ref().filter(|values| values.iter().all(|value| value.fract() == 0.0));
    let symbol = |&value: &f64| SymExpr::Value(narrow(value as i64));
    match (whole, tensor.shape.len()) {
        (Some(values), 0) => SymTensor::from_scalar(symbol(&values[0])),
        (Some(values), 1) => SymTensor::from_vec(values.iter().map(symbol).collect()),
        _ => SymTensor::from_fixed_shape(&tensor.shape),
    }
}

fn concrete(tensor: &SymTensor) -> Result<Tensor, String> {
    let sizes =
        tensor.shape().and_then(|sizes| sizes.map(|size| evaluate(&size)).collect::<Option<Vec<_>>>());
    let number = |value| evaluate(value).map(|value| value as f64);
    let values = tensor.values().and_then(|values| values.iter().map(number).collect());
    Ok(Tensor::new(&sizes.ok_or("its shape depends on values that are not known")?)?.holding(values))
}

/// The library's own evaluation can overflow.
fn evaluate(expression: &SymExpr) -> Option<i64> {
    match expression {
        SymExpr::Value(value) => Some((*value).into()),
        SymExpr::Add(a, b) => evaluate(a)?.checked_add(evaluate(b)?),
        SymExpr::Sub(a, b) => evaluate(a)?.checked_sub(evaluate(b)?),
        SymExpr::Mul(a, b) => evaluate(a)?.checked_mul(evaluate(b)?),
        SymExpr::Div(a, b) => evaluate(a)?.checked_div(evaluate(b)?),
        _ => None,
    }
}

/// Saturates, so that "up to the end" in a slice keeps its meaning.
fn narrow(value: i64) -> i32 {
    value.clamp(-MOST_ELEMENTS, MOST_ELEMENTS) as i32
}

fn reduce(node: &Node, axes: Vec<usize>) -> Outputs {
    let axes: Vec<_> = axes.into_iter().map(|axis| axis as i32).collect();
    let rule = ReductionOp { axes: Some(&axes), keep_dims: node.int("keepdims") != Some(0) };
    apply(&rule, &[Some(node.input(0)?)])
}

/// The input's values under another shape.
fn relabel(node: &Node, outputs: Vec<Tensor>) -> Outputs {
    let x = node.input(0)?;
    let output = Some(outputs.into_iter().next().ok_or(MISFIT)?)
        .filter(|output| output.len() == x.len())
        .ok_or(MISMATCH)?;
    Ok(vec![output.holding(x.values.clone())])
}

/// The library takes the other axes from the first input, unseen. Runtimes skip an empty input.
fn check_concat(node: &Node) -> Result<(), String> {
    let axis = node.input(0)?.axis(node.int("axis").unwrap_or(0))?;
    let filled = node.inputs.iter().flatten().flatten().filter(|input| input.len() > 0);
    let others = |input: &Tensor| -> Vec<_> {
        input.shape.iter().enumerate().filter(|(at, _)| *at != axis).map(|(_, &size)| size).collect()
    };
    let shapes: Vec<_> = filled.map(others).collect();
    if shapes.windows(2).all(|pair| pair[0] == pair[1]) { Ok(()) } else { Err(MISMATCH.into()) }
}

fn unsqueeze(node: &Node) -> Outputs {
    let (x, axes) = (node.input(0)?, node.argument("axes", 1)?.ok_or(MISFIT)?);
    let rank = (x.shape.len() + axes.len()) as i64;
    let places: Vec<_> = axes.integers()?.iter().map(|axis| axis.rem_euclid(rank)).collect();
    if (1..places.len()).any(|index| places[..index].contains(&places[index])) {
        return Err(MISFIT.into());
    }
    apply(&ops::Unsqueeze, &[Some(x), Some(&axes)])
}

/// Every step's output, then the last states.
fn recurrent(node: &Node) -> Outputs {
    let [steps, batch, _] = node.input(0)?.sizes()[..] else { return Err(MISFIT.into()) };
    let directions = if node.text("direction") == Some("bidirectional") { 2 } else { 1 };
    let all = [steps, directions, batch, node.int("hidden_size").ok_or(MISFIT)?];
    [&all[..], &all[1..], &all[1..]].into_iter().map(Tensor::new).collect()
}

fn constant(node: &Node) -> Result<Tensor, String> {
    let attribute = node.proto.attribute.first().ok_or(MISFIT)?;
    let name = attribute.name.as_deref().unwrap_or_default();
    let scalar = |value| Tensor::default().holding(Some(vec![value]));
    let tensor = match name {
        "value" => return Tensor::stored(attribute.t.as_ref().ok_or(MISFIT)?),
        "value_int" => scalar(attribute.i.unwrap_or(0) as f64),
        "value_float" => scalar(attribute.f.unwrap_or(0.0).into()),
        "value_ints" | "value_floats" => node.argument(name, 0)?.ok_or(MISFIT)?,
        _ => return Err(NO_RULE.into()),
    };
    Ok(Tensor { float: name.contains("float"), ..tensor })
}

fn constant_of_shape(node: &Node) -> Result<Tensor, String> {
    let fill = node.attribute("value").and_then(|value| value.t.as_ref()).map(Tensor::stored).transpose()?;
    let (float, fill) = fill.map_or((true, Some(0.0)), |fill| (fill.float, fill.number()));
    let tensor = Tensor { float, ..Tensor::new(&node.input(0)?.integers()?)? };
    let values = fill.map(|fill| vec![fill; tensor.len().min(MOST_VALUES)]);
    Ok(tensor.holding(values))
}

fn slice(node: &Node) -> Outputs {
    let (starts, ends) = (node.argument("starts", 1)?.ok_or(MISFIT)?, node.argument("ends", 2)?);
    let leading = || Tensor::list((0..starts.len().min(MOST_VALUES)).map(|axis| axis as f64));
    let (axes, steps) = (node.argument("axes", 3)?.unwrap_or_else(leading), node.optional(4)?);
    let x = node.input(0)?;
    if x.shape.is_empty() || steps.map(Tensor::integers).transpose()?.is_some_and(|steps| steps.contains(&0))
    {
        return Err(MISFIT.into());
    }
    apply(&ops::Slice, &[Some(x), Some(&starts), ends.as_ref(), Some(&axes), steps])
}

fn split(node: &Node, axis: i32) -> Outputs {
    let x = node.input(0)?;
    let (size, parts) = (x.shape[x.axis(axis.into())?], node.proto.output.len().max(1));
    let each = size.div_ceil(parts);
    let even = || Tensor::list((0..parts).map(|part| each.min(size.saturating_sub(part * each)) as f64));
    let sizes = node.argument("split", 1)?.unwrap_or_else(even);
    apply(&ops::Split { axis, num_outputs: None }, &[Some(x), Some(&sizes)])
}

/// The library's rule has no fractional scales.
fn resize(node: &Node) -> Result<Tensor, String> {
    let stretches = node.text("keep_aspect_ratio_policy").is_none_or(|policy| policy == "stretch");
    if node.attribute("axes").is_some() || !stretches {
        return Err(NO_RULE.into());
    }
    if let Some(sizes) = node.optional(3)?.filter(|sizes| sizes.len() > 0) {
        return Tensor::new(&sizes.integers()?);
    }
    let scales = node.argument("scales", if node.inputs.len() > 2 { 2 } else { 1 })?.ok_or(MISFIT)?;
    let scaled = node.input(0)?.shape.iter().zip(scales.known()?);
    Tensor::new(&scaled.map(|(&size, &scale)| (size as f32 * scale as f32) as i64).collect::<Vec<_>>())
}
