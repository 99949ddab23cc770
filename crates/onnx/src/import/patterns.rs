//! Groups nodes into layers. Exporters spell out norms and activations in several nodes each.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use tensormark_suite::{CaseSpec, OpKind};

use super::bias::biased_layer;
use super::graph::Graph;
use super::layers::{self, Specs, case, norm_case};

/// Constants in a half-precision model are this far from their true values.
const CONSTANT_TOLERANCE: f64 = 1e-3;

pub struct Layer {
    pub nodes: Vec<usize>,
    pub cases: Specs,
}

/// Each node is in one layer. They come in the model's order.
pub fn layers(graph: &Graph) -> Vec<Layer> {
    let (patterns, mut taken, mut all) = (patterns(), vec![false; graph.nodes.len()], Vec::new());
    // From the end, so that a norm takes its weight and bias with it.
    for (last, node) in graph.nodes.iter().enumerate().rev() {
        if taken[last] {
            continue;
        }
        let output = node.proto.output.first().filter(|_| !node.is_constant());
        let spelled_out = patterns.iter().find_map(|(op, pattern)| {
            let mut found = pattern.find(graph, output?, Found::default())?;
            found.nodes.sort_unstable();
            found.nodes.dedup();
            let (&end, inner) = found.nodes.split_last()?;
            let private = inner.iter().all(|&node| graph.feeds_only(node, &found.nodes));
            let spec = found.case(*op, graph).filter(|_| private && end == last)?;
            Some(Layer { nodes: found.nodes, cases: Ok(vec![spec]) })
        });
        let layer = (spelled_out.or_else(|| biased_layer(graph, last)))
            .unwrap_or_else(|| Layer { nodes: vec![last], cases: layers::cases(graph, node) });
        layer.nodes.iter().for_each(|&node| taken[node] = true);
        all.push(layer);
    }
    all.reverse();
    all
}

#[derive(Clone)]
enum Pattern {
    /// The layer's input: the same tensor wherever it appears.
    X,
    /// A constant weight or bias.
    Parameter,
    Eps,
    Number(f64),
    Op(&'static str, Vec<Pattern>),
    Either(Vec<Pattern>),
}

fn patterns() -> [(OpKind, Pattern); 4] {
    use Pattern::{Either, Eps, Number, Op, Parameter, X};
    let of = |op, a| Op(op, vec![a]);
    let both = |op, a, b| Op(op, vec![a, b]);
    let mul = |a, b| both("Mul", a, b);
    let normalized = |x: Pattern| {
        let square = Either(vec![both("Pow", x.clone(), Number(2.0)), mul(x.clone(), x.clone())]);
        let root = of("Sqrt", both("Add", of("ReduceMean", square), Eps));
        let inverse = Either(vec![both("Div", Number(1.0), root.clone()), of("Reciprocal", root.clone())]);
        Either(vec![both("Div", x.clone(), root), mul(x, inverse)])
    };
    let weighted = |x: &Pattern| mul(x.clone(), Parameter);
    let (layer, rms) = (normalized(both("Sub", X, of("ReduceMean", X))), normalized(X));
    let scaled = Either(vec![both("Div", X, Number(SQRT_2)), mul(X, Number(FRAC_1_SQRT_2))]);
    let (gate, half) = (|| both("Add", of("Erf", scaled.clone()), Number(1.0)), || Number(0.5));
    let gelu = vec![mul(mul(X, gate()), half()), mul(mul(X, half()), gate()), mul(X, mul(gate(), half()))];
    [
        (OpKind::LayerNorm, Either(vec![both("Add", weighted(&layer), Parameter), weighted(&layer), layer])),
        (OpKind::RmsNorm, Either(vec![weighted(&rms), rms])),
        (OpKind::Gelu, Either(gelu)),
        (OpKind::Silu, mul(X, of("Sigmoid", X))),
    ]
}

#[derive(Clone, Default)]
struct Found<'a> {
    x: Option<&'a str>,
    /// The shape of each.
    parameters: Vec<&'a [usize]>,
    eps: Option<f64>,
    nodes: Vec<usize>,
}

impl Found<'_> {
    fn case(&self, op: OpKind, graph: &Graph) -> Option<CaseSpec> {
        let shape = &graph.tensor(self.x?)?.shape;
        let Some(eps) = self.eps else { return Some(case(op, &[shape])) };
        let per_row = self.parameters.iter().all(|parameter| *parameter == &shape[shape.len() - 1..]);
        per_row.then(|| norm_case(op, shape, self.parameters.len(), eps as f32))
    }
}

impl Pattern {
    /// Adds to `found` if the tensor `name` is made in this way.
    fn find<'a>(&self, graph: &'a Graph, name: &'a str, mut found: Found<'a>) -> Option<Found<'a>> {
        let tensor = graph.tensor(name)?;
        match self {
            Self::X => (*found.x.get_or_insert(name) == name && !tensor.shape.is_empty()).then_some(found),
            Self::Parameter => {
                found.parameters.push(&tensor.shape);
                tensor.constant.then_some(found)
            }
            Self::Eps => Some(Found { eps: Some(tensor.number()?), ..found }),
            Self::Number(number) => ((tensor.number()? - number).abs() < CONSTANT_TOLERANCE).then_some(found),
            Self::Either(options) => {
                options.iter().find_map(|option| option.find(graph, name, found.clone()))
            }
            Self::Op(op, operands) => {
                let (index, node) = graph.made_by(name, op)?;
                if *op == "ReduceMean" {
                    let last = node.input(0).and_then(|x| x.axis(-1)).ok()?;
                    if node.reduced_axes().ok()? != [last] || node.int("keepdims") == Some(0) {
                        return None;
                    }
                }
                found.nodes.push(index);
                let in_order = |order: [usize; 2]| {
                    operands.iter().zip(order).try_fold(found.clone(), |found, (operand, position)| {
                        operand.find(graph, node.proto.input.get(position)?, found)
                    })
                };
                in_order([0, 1]).or_else(|| matches!(*op, "Add" | "Mul").then(|| in_order([1, 0]))?)
            }
        }
    }
}
