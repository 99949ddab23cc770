//! A layer and its bias, which exporters write as two nodes.

use tensormark_suite::OpKind;

use super::graph::Graph;
use super::layers;
use super::patterns::Layer;
use super::product::MATMULS;
use super::quantized::rescaled;

/// The layer that ends in this node, if that adds a bias to a dense layer or an integer convolution.
pub fn biased_layer(graph: &Graph, add: usize) -> Option<Layer> {
    let node = Some(&graph.nodes[add]).filter(|node| node.op == "Add" && node.attribute("axis").is_none())?;
    let [a, b] = &node.proto.input[..] else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(sum, bias)| {
        let (sum_rank, bias) =
            (graph.tensor(sum)?.shape.len(), graph.tensor(bias).filter(|bias| bias.constant)?);
        // From the Add back to the product.
        let chain = match graph.made_by(sum, "Mul") {
            Some((mul, node)) => [&[add, mul][..], &rescaled(graph, node)?].concat(),
            None => vec![add, graph.made_by(sum, MATMULS)?.0],
        };
        let product = chain[chain.len() - 1];
        let [mut spec] = layers::cases(graph, &graph.nodes[product]).ok()?.try_into().ok()?;
        let axis = match spec.op {
            OpKind::Matmul => return None,
            OpKind::Linear => sum_rank.checked_sub(1)?,
            _ => 1,
        };
        let features = *graph.tensor(sum)?.shape.get(axis)?;
        let along_features = bias.len() == features
            && bias.shape.len() <= sum_rank
            && bias.shape.iter().rev().nth(sum_rank - 1 - axis) == Some(&features);
        let private = chain.windows(2).all(|pair| graph.feeds_only(pair[1], &pair[..1]));
        (along_features && private && spec.inputs.len() == 2).then(|| {
            spec.inputs.push(layers::input(&[features]));
            Layer { nodes: vec![product, add], cases: Ok(vec![spec]) }
        })
    })
}
