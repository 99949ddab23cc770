//! The importer: read the file, give every tensor a shape, then find the layers.

mod cases;
mod dims;
mod file;
mod fold;
mod graph;
mod infer;
mod layers;
mod node;
mod patterns;
mod product;
mod tensor;
mod window;

use std::io::{Read, Seek};

use tensormark_suite::Suite;

use self::cases::Cases;
use self::graph::Graph;
use self::node::Node;
use crate::{ImportOutcome, ImportRequest, Imported, LeftOut};

/// `file` is the .onnx file. Its weights are skipped, and external data is never needed.
pub fn import(request: &ImportRequest, file: impl Read + Seek) -> ImportOutcome {
    file::read(file).and_then(|model| import_model(request, &model)).unwrap_or_else(ImportOutcome::Failed)
}

fn import_model(request: &ImportRequest, model: &file::Model) -> Result<ImportOutcome, String> {
    let missing = dims::missing(&model.graph, &request.dims)?;
    if !missing.is_empty() {
        return Ok(ImportOutcome::NeedsDims(missing));
    }
    let graph = Graph::new(model, &request.dims);
    let (mut cases, mut left_out) = (Cases::default(), Vec::new());
    for layer in patterns::layers(&graph) {
        if let Err(reason) = layer.cases.and_then(|specs| cases.add(specs)) {
            layer.nodes.iter().for_each(|&index| leave_out(&graph.nodes[index], &reason, &mut left_out));
        }
    }
    let suite = Suite {
        name: Some(request.name.clone()),
        description: Some(description(request, left_out.len())),
        cases: cases.into_specs(),
        ..Suite::default()
    };
    let imported = Imported { suite, left_out };
    if imported.suite.cases.is_empty() {
        let heading = "the model has no layer that a suite can hold".to_owned();
        return Err([vec![heading], imported.left_out_lines()].concat().join("\n"));
    }
    Ok(ImportOutcome::Imported(imported))
}

fn leave_out(node: &Node, reason: &str, list: &mut Vec<LeftOut>) {
    list.push(LeftOut { node: node.name().into(), op_type: node.op.clone(), reason: reason.into() });
    for inner in node.subgraphs().flat_map(|graph| &graph.node) {
        leave_out(&Node::new(inner, node.opset), "inside a subgraph", list);
    }
}

fn description(request: &ImportRequest, left_out: usize) -> String {
    let dims: Vec<_> = request.dims.iter().map(|(name, size)| format!("{name} = {size}")).collect();
    let at = if dims.is_empty() { String::new() } else { format!(" at {}", dims.join(", ")) };
    format!(
        "The layers of an ONNX model{at}, on random data in each contender's own precision. \
         Nodes left out of the total: {left_out}."
    )
}
