//! The cases that stand for one node, or the reason that none does.

use tensormark_suite::{CaseSpec, Dims, InputSpec, OpKind, Padding, PerAxis, ViewSpec};

use super::graph::Graph;
use super::infer::is_among;
use super::node::Node;
use super::product::{MATMULS, Product};
use super::quantized::{RESCALING, is_rescaling};
use super::tensor::{MISFIT, Tensor};
use super::window::Window;

pub const MOVES: &str = "Concat DepthToSpace Dropout Expand Flatten Gather GatherElements GatherND Identity Pad \
    Reshape ScatterElements ScatterND Slice SpaceToDepth Split Squeeze Tile Transpose Unsqueeze";
pub const CONVERSIONS: &str = "Cast CastLike DequantizeLinear DynamicQuantizeLinear QuantizeLinear";

pub type Specs = Result<Vec<CaseSpec>, String>;

pub fn cases(graph: &Graph, node: &Node) -> Specs {
    let op = node.op.as_str();
    if node.is_constant() {
        return Err("it depends only on weights and shapes".into());
    }
    let one = match op {
        _ if is_rescaling(graph, node) => Err(RESCALING.into()),
        _ if is_among(op, MATMULS) => return matmul(node),
        "SkipLayerNormalization" | "SkipSimplifiedLayerNormalization" => return skip_norm(node),
        "BiasGelu" => return Ok(vec![elementwise(node, OpKind::Add)?, unary(node, OpKind::Gelu)?]),
        "Conv" | "ConvInteger" | "QLinearConv" | "ConvTranspose" => conv(node),
        "MaxPool" => pool(node, OpKind::MaxPool2d),
        "AveragePool" => pool(node, OpKind::AvgPool2d),
        "GlobalMaxPool" => global_pool(node, OpKind::MaxPool2d),
        "GlobalAveragePool" | "QLinearGlobalAveragePool" => global_pool(node, OpKind::AvgPool2d),
        "Softmax" => softmax(node),
        "ReduceSum" => reduction(node, OpKind::Sum),
        "ReduceMean" => reduction(node, OpKind::Mean),
        "LayerNormalization" => norm(node, OpKind::LayerNorm, 1),
        "RMSNormalization" | "SimplifiedLayerNormalization" => norm(node, OpKind::RmsNorm, 1),
        "Add" | "QLinearAdd" => elementwise(node, OpKind::Add),
        "Sum" if node.inputs.len() == 2 => elementwise(node, OpKind::Add),
        "Mul" | "QLinearMul" => elementwise(node, OpKind::Mul),
        "Relu" => unary(node, OpKind::Relu),
        "Gelu" if node.text("approximate") != Some("tanh") => unary(node, OpKind::Gelu),
        "Gelu" | "FastGelu" => Err("a suite's gelu is the exact one, not the tanh form".into()),
        "Swish" if node.float("alpha").unwrap_or(1.0) == 1.0 => unary(node, OpKind::Silu),
        "QuickGelu" if node.float("alpha") == Some(1.0) => unary(node, OpKind::Silu),
        "Attention" => attention(node),
        _ if is_among(op, MOVES) => Err("it only selects or moves values".into()),
        _ if is_among(op, CONVERSIONS) => Err("every layer runs in the contender's own precision".into()),
        _ if node.subgraphs().next().is_some() => Err("subgraphs are not followed".into()),
        _ => Err("a suite has no such operation".into()),
    };
    Ok(vec![one?])
}

pub fn case(op: OpKind, shapes: &[&[usize]]) -> CaseSpec {
    CaseSpec { op, inputs: shapes.iter().copied().map(input).collect(), ..CaseSpec::default() }
}

/// A scalar becomes a list of one, since every input of a case has an axis.
pub fn input(shape: &[usize]) -> InputSpec {
    Dims::from(if shape.is_empty() { &[1] } else { shape }).into()
}

/// The decimal that the model's author wrote, not the f32 nearest to it.
fn as_written(value: f32) -> f64 {
    value.to_string().parse().expect("a float's text is a float")
}

/// The node's first input, unless it is bookkeeping.
fn activation<'a>(node: &'a Node) -> Result<&'a Tensor, String> {
    let x = node.input(0)?;
    if x.float || node.op.starts_with("QLinear") { Ok(x) } else { Err("it works on integers".into()) }
}

/// The shape with the axes from `first` to `last` joined into one.
fn joined(shape: &[usize], first: usize, last: usize) -> Vec<usize> {
    [&shape[..first], &[shape[first..=last].iter().product()], &shape[last + 1..]].concat()
}

fn unary(node: &Node, op: OpKind) -> Result<CaseSpec, String> {
    Ok(case(op, &[&activation(node)?.shape]))
}

fn elementwise(node: &Node, op: OpKind) -> Result<CaseSpec, String> {
    let [a, b] = node.operands()?;
    if a.len() == 1 && b.len() == 1 {
        return Err("it works on single numbers".into());
    }
    let mut second = b.shape.clone();
    // Before opset 7, `axis` says where the second input lines up with the first.
    if let Some(axis) = node.int("axis") {
        second.resize(second.len().max(a.shape.len() - a.axis(axis)?), 1);
    }
    Ok(case(op, &[&activation(node)?.shape, &second]))
}

fn matmul(node: &Node) -> Specs {
    let Product { factors, transposed, output } = Product::of(node)?;
    let has_weight = node.op == "MatMulNBits" || node.operands()?[1].constant;
    let mut product = match factors[1][..] {
        [taken, made] if has_weight => case(OpKind::Linear, &[&factors[0], &[made, taken]]),
        _ => case(OpKind::Matmul, &[&factors[0], &factors[1]]),
    };
    for ((input, operand), transposed) in product.inputs.iter_mut().zip(node.operands()?).zip(transposed) {
        // A weight is stored in whichever order suits; an activation arrives as it is.
        if transposed && !operand.constant {
            input.shape = operand.shape[..].into();
            input.view = vec![ViewSpec::Transpose(vec![-2, -1])];
        }
    }
    let scaled = node.float("alpha").is_some_and(|alpha| alpha != 1.0);
    let mut bias = match node.op.as_str() {
        "Gemm" if node.float("beta") != Some(0.0) => node.optional(2)?,
        "DynamicQuantizeMatMul" => node.optional(4)?,
        "MatMulNBits" => node.optional(5)?,
        "QGemm" | "MatMulIntegerToFloat" => node.optional(6)?,
        _ => None,
    };
    let made = factors[1][factors[1].len() - 1];
    let is_the_layers = |bias: &mut &Tensor| {
        product.op == OpKind::Linear && !scaled && bias.len() == made && bias.shape.last() == Some(&made)
    };
    if bias.take_if(is_the_layers).is_some() {
        product.inputs.push(input(&[made]));
    }
    let scale = scaled.then(|| case(OpKind::Mul, &[&output.shape, &[1]]));
    let bias = bias.map(|bias| case(OpKind::Add, &[&output.shape, &bias.shape]));
    Ok([Some(product), scale, bias].into_iter().flatten().collect())
}

fn conv(node: &Node) -> Result<CaseSpec, String> {
    let (window, [x, weight]) = (Window::of(node)?, node.operands()?);
    let op = match (node.op == "ConvTranspose", window.kernel.len()) {
        (false, 1) => OpKind::Conv1d,
        (false, 2) => OpKind::Conv2d,
        (false, 3) => OpKind::Conv3d,
        (true, 1) => OpKind::ConvTranspose1d,
        (true, 2) => OpKind::ConvTranspose2d,
        (true, 3) => OpKind::ConvTranspose3d,
        _ => return Err("a suite's convolutions have 1 to 3 spatial axes".into()),
    };
    let bias = match node.op.as_str() {
        "ConvInteger" => None,
        "QLinearConv" => node.optional(8)?,
        _ => node.optional(2)?,
    };
    let shapes: Vec<_> = [x, weight].into_iter().chain(bias).map(|input| &input.shape[..]).collect();
    Ok(CaseSpec {
        stride: PerAxis::unless_all(&window.stride, 1),
        padding: Padding::unless_none(&window.padding),
        dilation: PerAxis::unless_all(&window.dilation, 1),
        groups: node.int("group").filter(|&groups| groups != 1).map(|groups| groups.max(0) as u64),
        output_padding: PerAxis::unless_all(&window.output_padding, 0),
        ..case(op, &shapes)
    })
}

fn pool(node: &Node, op: OpKind) -> Result<CaseSpec, String> {
    let (mut window, mut shape) = (Window::of(node)?, node.input(0)?.shape.clone());
    if window.kernel.len() == 1 {
        shape.insert(2, 1);
        window.kernel.insert(0, 1);
        window.stride.insert(0, 1);
        window.padding.insert(0, (0, 0));
    }
    let padding = Padding::unless_none(&window.padding);
    let skips_padding = op == OpKind::AvgPool2d && padding.is_some() && !node.flag("count_include_pad");
    let limits = [
        (window.kernel.len() != 2, "has 1 or 2 spatial axes"),
        (window.overhangs, "has no ceil_mode"),
        (window.dilation.iter().any(|&dilation| dilation != 1), "has no dilations"),
        (skips_padding, "counts the padding, which count_include_pad = 0 does not"),
    ];
    if let Some((_, limit)) = limits.into_iter().find(|(applies, _)| *applies) {
        return Err(format!("a suite's pooling {limit}"));
    }
    let (kernel, stride) = (Some(PerAxis::of(&window.kernel)), Some(PerAxis::of(&window.stride)));
    Ok(CaseSpec { kernel, stride, padding, ..case(op, &[&shape]) })
}

fn global_pool(node: &Node, op: OpKind) -> Result<CaseSpec, String> {
    let shape = match node.input(0)?.shape[..] {
        _ if node.flag("channels_last") => return Err("a suite's pooling has its channels first".into()),
        [batch, channels, ref sizes @ .., last] => [batch, channels, sizes.iter().product(), last],
        _ => return Err(MISFIT.into()),
    };
    Ok(CaseSpec { kernel: Some(PerAxis::of(&shape[2..])), ..case(op, &[&shape]) })
}

fn along(op: OpKind, shape: &[usize], axis: usize) -> CaseSpec {
    CaseSpec { axis: (axis + 1 != shape.len()).then_some(axis as i64), ..case(op, &[shape]) }
}

fn softmax(node: &Node) -> Result<CaseSpec, String> {
    let x = node.input(0)?;
    // Before opset 13 it spans every axis from `axis` on.
    let flattens = node.opset < 13;
    let axis = x.axis(node.int("axis").unwrap_or(if flattens { 1 } else { -1 }))?;
    let last = if flattens { x.shape.len() - 1 } else { axis };
    Ok(along(OpKind::Softmax, &joined(&x.shape, axis, last), axis))
}

fn reduction(node: &Node, op: OpKind) -> Result<CaseSpec, String> {
    let (x, axes) = (activation(node)?, node.reduced_axes()?);
    let (&first, &last) = axes.first().zip(axes.last()).ok_or("it reduces no axis")?;
    if last - first + 1 != axes.len() {
        return Err("it reduces axes that are not next to each other".into());
    }
    Ok(along(op, &joined(&x.shape, first, last), first))
}

/// `weight` is the position of that input. A layer norm's bias follows it.
fn norm(node: &Node, op: OpKind, weight: usize) -> Result<CaseSpec, String> {
    let x = node.input(0)?;
    let axis = x.axis(node.int("axis").unwrap_or(-1))?;
    let biased = op == OpKind::LayerNorm && node.optional(weight + 1)?.is_some();
    let default_eps = if node.op.starts_with("Skip") { 1e-12 } else { 1e-5 };
    let shape = joined(&x.shape, axis, x.shape.len() - 1);
    Ok(norm_case(op, &shape, 1 + usize::from(biased), node.float("epsilon").unwrap_or(default_eps)))
}

/// `parameters` is 0, 1 for a weight, or 2 for a weight and a bias.
pub fn norm_case(op: OpKind, shape: &[usize], parameters: usize, eps: f32) -> CaseSpec {
    let row = &shape[shape.len().saturating_sub(1)..];
    CaseSpec { eps: Some(as_written(eps)), ..case(op, &[shape, row, row][..=parameters]) }
}

fn skip_norm(node: &Node) -> Specs {
    let (op, bias) = match node.op.as_str() {
        "SkipLayerNormalization" => (OpKind::LayerNorm, node.optional(4)?),
        _ => (OpKind::RmsNorm, node.optional(3)?),
    };
    let x = node.input(0)?;
    let bias = bias.map(|bias| case(OpKind::Add, &[&x.shape, &bias.shape]));
    Ok(bias.into_iter().chain([elementwise(node, OpKind::Add)?, norm(node, op, 2)?]).collect())
}

fn attention(node: &Node) -> Result<CaseSpec, String> {
    let plain = node.inputs.iter().flatten().count() == 3
        && node.attribute("num_heads").is_none()
        && node.float("softcap").unwrap_or(0.0) == 0.0;
    if !plain {
        return Err("a suite's attention takes q, k and v alone, with no mask, cache or softcap".into());
    }
    let shapes = [&node.input(0)?.shape[..], &node.input(1)?.shape, &node.input(2)?.shape];
    Ok(CaseSpec { causal: node.flag("is_causal").then_some(true), ..case(OpKind::Attention, &shapes) })
}
