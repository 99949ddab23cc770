//! How much arithmetic a node holds, counted as a suite counts its cases: a multiply-add is 2.

use super::graph::Graph;
use super::infer::{BROADCASTING, LOGICAL, SAME_SHAPE, is_among};
use super::layers::{CONVERSIONS, MOVES};
use super::node::Node;
use super::product::{MATMULS, Product};
use super::quantized::is_rescaling;
use super::tensor::Tensor;
use super::window::Window;

const SHAPES: &str = "Constant ConstantOfShape Range Shape Size";
/// Their work is that of the nodes inside them.
const CONTROL_FLOW: &str = "If Loop Scan";
const ONE_STEP: &str = "Abs Ceil Clip Floor IsInf IsNaN LeakyRelu Neg Not PRelu Relu Round Sign Trilu";
/// What a suite counts per element of a layer norm, its costliest operation of that kind.
const MOST_PER_ELEMENT: f64 = 7.0;

/// Whether it holds none, whatever its shapes.
pub fn is_free(node: &Node) -> bool {
    [MOVES, CONVERSIONS, SHAPES, CONTROL_FLOW].iter().any(|names| is_among(&node.op, names))
}

/// None if that is unknown. An estimate errs upwards.
pub fn flops(graph: &Graph, node: &Node) -> Option<f64> {
    if is_free(node) || node.is_constant() || is_rescaling(graph, node) {
        return Some(0.0);
    }
    let len = |tensor: &Tensor| tensor.len() as f64;
    let input = |position| node.input(position).ok();
    let output = || node.proto.output.iter().find_map(|name| graph.tensor(name)).map(len);
    Some(match node.op.as_str() {
        op if is_among(op, MATMULS) => {
            let Product { factors, output, .. } = Product::of(node).ok()?;
            2.0 * len(&output) * *factors[0].last()? as f64
        }
        "Conv" | "ConvInteger" | "QLinearConv" | "ConvTranspose" => {
            let [x, weight] = node.operands().ok()?;
            let elements = if node.op == "ConvTranspose" { len(x) } else { output()? };
            2.0 * elements * len(weight) / (*weight.shape.first()?).max(1) as f64
        }
        "MaxPool" | "AveragePool" | "LpPool" => {
            output()? * Window::of(node).ok()?.kernel.iter().map(|&size| size as f64).product::<f64>()
        }
        // Each step of each sequence multiplies by both weights once.
        "LSTM" | "DynamicQuantizeLSTM" | "GRU" | "RNN" => {
            let x = input(0)?;
            2.0 * len(x) / (*x.shape.last()?).max(1) as f64 * (len(input(1)?) + len(input(2)?))
        }
        "Attention" if node.attribute("num_heads").is_none() => attention(node, output()?, 4)?,
        "GroupQueryAttention" => attention(node, output()?, 3)?,
        "MultiHeadAttention" => attention(node, output()?, 6)?,
        "BatchNormalization" => 2.0 * len(input(0)?),
        op if [ONE_STEP, BROADCASTING, LOGICAL].iter().any(|names| is_among(op, names)) => {
            output()? * node.inputs.len().saturating_sub(1).max(1) as f64
        }
        op if op.starts_with("Reduce") || op.starts_with("Global") || op.starts_with("Arg") => {
            2.0 * len(input(0)?)
        }
        op if is_among(op, SAME_SHAPE) || is_among(op, "Resize Upsample") => MOST_PER_ELEMENT * output()?,
        _ => return None,
    })
}

/// Two products over every key. `past` is the position of the cached keys.
fn attention(node: &Node, output: f64, past: usize) -> Option<f64> {
    let tokens = |tensor: &Tensor| Some(*tensor.shape.iter().rev().nth(1)? as f64);
    let (q, k, past) = (node.input(0).ok()?, node.optional(1).ok()?, node.optional(past).ok()?);
    // Packed forms with five axes keep their tokens elsewhere.
    let k = Some(k.unwrap_or(q)).filter(|k| k.shape.len() <= 4)?;
    let keys = tokens(k)? + past.map_or(Some(0.0), tokens)?;
    Some(2.0 * keys * (q.len() as f64 + output))
}
