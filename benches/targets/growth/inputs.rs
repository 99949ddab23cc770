//! Files of any size, made from seeded kernels.

use rten_onnx::onnx::{DataType, GraphProto};
use tensormark_onnx::writer;
use tensormark_report::Report;
use tensormark_suite::{Engine, Format, Suite};

use crate::kernels;

pub fn suite(seed: u64, cases: usize) -> Suite {
    let cases = (seed..).flat_map(|seed| kernels::table(seed, Engine::Candle)).take(cases).collect();
    Suite { cases, ..Suite::default() }
}

/// A real run's cases over and over, under new names.
pub fn report(real: &Report, rows: usize) -> Report {
    let cases = real.cases.iter().cycle().take(rows.div_ceil(real.suite.contenders.len()));
    let mut report = Report { cases: cases.cloned().collect(), ..real.clone() };
    for (index, case) in report.cases.iter_mut().enumerate() {
        case.name += &format!(" {index}");
    }
    report
}

/// Layers of two nodes, each of another width, with 100 kB of weights on average.
pub fn model(layers: usize) -> Vec<u8> {
    let width = |layer: usize| if layer.is_multiple_of(2) { 8 } else { 64 + layer * 6000 / layers };
    let mut graph = GraphProto::default();
    graph.input.push(writer::value("x0", DataType::FLOAT, &[16, width(0)]));
    for layer in 0..layers {
        let [x, w, y] = ["x", "w", "y"].map(|name| format!("{name}{layer}"));
        let shape = [width(layer), width(layer + 1)];
        graph.initializer.push(writer::floats(&w, &shape, &vec![0.5; shape[0] * shape[1]]));
        graph.node.push(writer::node("MatMul", &[&x, &w], &y, &[]));
        graph.node.push(writer::node("Relu", &[&y], &format!("x{}", layer + 1), &[]));
    }
    writer::model(graph, 18)
}

/// The suites that are run, each with what makes it large.
pub fn runs(factor: usize) -> [(String, String); 3] {
    let (steps, elements, kept) = (100 * factor, 1_000_000 * factor, 100_000 * factor);
    let stability = tensormark_suite::presets::find("stability").expect("a preset").text;
    let mut stability = Suite::parse(stability, Format::Toml).unwrap();
    stability.stability.as_mut().unwrap().num_steps = steps as _;
    // Alone, a contender stops at the first look, so no near tie decides the time.
    let alone = "contenders = [{ engine = 'candle' }]";
    let silu = |elements| format!("{alone}\ncases = [{{ op = 'silu', inputs = [[{elements}]] }}]");
    [
        (format!("stability, {steps} steps"), stability.to_text(Format::Toml)),
        (format!("one case of {elements} elements"), silu(elements)),
        (format!("keeping {kept} outputs"), format!("keep_outputs = true\n{}", silu(kept))),
    ]
}
