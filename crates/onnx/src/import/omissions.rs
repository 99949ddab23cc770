//! The nodes that no case stands for, grouped by type and reason, with their share of the arithmetic.

use std::collections::BTreeMap;

use tensormark_suite::LeftOut;

use super::arithmetic;
use super::graph::Graph;
use super::node::Node;

#[derive(Default)]
pub struct Omissions {
    /// By reason and operator.
    groups: BTreeMap<(String, String), Group>,
}

struct Group {
    nodes: Vec<String>,
    flops: Option<f64>,
}

impl Omissions {
    pub fn add(&mut self, graph: &Graph, node: &Node, reason: &str) {
        self.record(node, reason, arithmetic::flops(graph, node));
    }

    fn record(&mut self, node: &Node, reason: &str, flops: Option<f64>) {
        let empty = Group { nodes: Vec::new(), flops: Some(0.0) };
        let group = self.groups.entry((reason.into(), node.op.clone())).or_insert(empty);
        group.nodes.push(node.name().into());
        group.flops = group.flops.zip(flops).map(|(sum, flops)| sum + flops);
        for inner in node.subgraphs().flat_map(|graph| &graph.node) {
            let inner = Node::new(inner, node.opset);
            self.record(&inner, "inside a subgraph", arithmetic::is_free(&inner).then_some(0.0));
        }
    }

    /// The unknown first, then the largest. `kept` is the arithmetic of the suite's cases.
    pub fn into_parts(self, kept: f64) -> Vec<LeftOut> {
        let whole = kept + self.groups.values().filter_map(|group| group.flops).sum::<f64>();
        let part = |((reason, what), Group { nodes, flops })| LeftOut {
            what,
            reason: Some(reason),
            share_percent: flops.map(|flops| three_digits(100.0 * flops / whole.max(1.0))),
            nodes,
        };
        let mut parts: Vec<_> = self.groups.into_iter().map(part).collect();
        let weight = |part: &LeftOut| part.share_percent.unwrap_or(f64::INFINITY);
        parts.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        parts
    }
}

fn three_digits(value: f64) -> f64 {
    format!("{value:.2e}").parse().expect("a float's text is a float")
}
