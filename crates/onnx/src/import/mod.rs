//! The importer: read the file, give every tensor a shape, then find the layers.

mod arithmetic;
mod bias;
mod cases;
mod dims;
mod file;
mod fold;
mod graph;
mod infer;
mod layers;
mod node;
mod omissions;
mod patterns;
mod product;
mod quantized;
mod tensor;
mod window;

use std::io::{Read, Seek};

use tensormark_suite::Suite;

use self::cases::Cases;
use self::graph::Graph;
use self::omissions::Omissions;
use crate::{ImportOutcome, ImportRequest, Imported};

/// `file` is the .onnx file. Its weights are skipped, and external data is never needed.
pub fn import(request: &ImportRequest, file: impl Read + Seek) -> ImportOutcome {
    file::read(file).and_then(|model| import_model(request, &model)).unwrap_or_else(ImportOutcome::Failed)
}

fn import_model(request: &ImportRequest, model: &file::Model) -> Result<ImportOutcome, String> {
    let missing = dims::missing(&model.graph, &request.dims)?;
    if !missing.is_empty() {
        return Ok(ImportOutcome::NeedsDims(missing));
    }
    let (graph, at) = (Graph::new(model, &request.dims), sizes_text(request));
    if let Some(mismatch) = &graph.mismatch {
        return Err(format!("the model cannot run{at}: {mismatch}"));
    }
    let (mut cases, mut omissions) = (Cases::default(), Omissions::default());
    for layer in patterns::layers(&graph) {
        if let Err(reason) = layer.cases.and_then(|specs| cases.add(specs)) {
            layer.nodes.iter().for_each(|&index| omissions.add(&graph, &graph.nodes[index], &reason));
        }
    }
    let description =
        format!("The layers of an ONNX model{at}, on random data in each contender's own precision.");
    let suite = Suite {
        name: Some(request.name.clone()),
        description: Some(description),
        workload: true,
        float_stand_in: graph.nodes.iter().any(quantized::is_quantized),
        left_out: omissions.into_parts(cases.flops()),
        cases: cases.into_specs(),
        ..Suite::default()
    };
    if suite.cases.is_empty() {
        return Err(nothing_imported(&suite));
    }
    Ok(ImportOutcome::Imported(Imported { suite: Box::new(suite) }))
}

/// Such as ` at batch = 1, tokens = 8`.
fn sizes_text(request: &ImportRequest) -> String {
    let dims: Vec<_> = request.dims.iter().map(|(name, size)| format!("{name} = {size}")).collect();
    if dims.is_empty() { String::new() } else { format!(" at {}", dims.join(", ")) }
}

fn nothing_imported(suite: &Suite) -> String {
    const MOST_LINES: usize = 8;
    let mut lines = vec!["the model has no layer that a suite can hold.".to_owned()];
    lines.extend(suite.left_out.iter().take(MOST_LINES).map(|part| format!("{part}.")));
    lines.push(
        "Export it with fixed sizes and without If or Loop, or write its layers as cases by hand".into(),
    );
    lines.join("\n")
}
