//! The nodes that a quantizer adds around a layer. The float layer that stands in needs none of them.

use super::graph::Graph;
use super::infer::is_among;
use super::node::Node;

pub const RESCALING: &str = "it rescales a quantized layer, for which a float one stands in";
const INTEGER_PRODUCTS: &str = "MatMulInteger ConvInteger";
const OTHERS: &str = "DequantizeLinear MatMulIntegerToFloat MatMulNBits QGemm";

pub fn is_quantized(node: &Node) -> bool {
    let op = node.op.as_str();
    is_among(op, INTEGER_PRODUCTS)
        || is_among(op, OTHERS)
        || op.starts_with("QLinear")
        || op.starts_with("DynamicQuantize")
}

/// Whether it multiplies two scales, or an integer product by its scale.
pub fn is_rescaling(graph: &Graph, node: &Node) -> bool {
    let is_scale = |name: &String| {
        graph
            .made_by(name, "DynamicQuantizeLinear")
            .is_some_and(|(_, maker)| maker.proto.output.get(1) == Some(name))
    };
    node.op == "Mul" && (node.proto.input.iter().any(is_scale) || rescaled(graph, node).is_some())
}

/// For a Mul: the Cast that it reads, and the integer product before that.
pub fn rescaled(graph: &Graph, mul: &Node) -> Option<[usize; 2]> {
    mul.proto.input.iter().find_map(|name| {
        let (cast, node) = graph.made_by(name, "Cast")?;
        Some([cast, graph.made_by(node.proto.input.first()?, INTEGER_PRODUCTS)?.0])
    })
}
