//! What a folded row of the form says about its table.

use tensormark_suite::support::unsupported_reason;
use tensormark_suite::{Case, Format, Plan, Suite, shape_label};
use toml_edit::DocumentMut;

use super::{Draft, Kind, Node, Table, document, path};
use crate::words;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    pub title: String,
    pub detail: String,
    /// A case's output shape, work and memory.
    pub facts: Vec<String>,
    /// Each contender that cannot run the case, and why.
    pub unsupported: Vec<String>,
    pub problem: Option<String>,
}

impl Outline {
    pub fn of(node: &Node, draft: &Draft) -> Self {
        let value = |key| draft.value(&path::join(&node.path, key));
        let problem = node.problems_inside(draft).next().map(|problem| problem.message.clone());
        let titled = |title: String, detail: &str| Self { title, detail: detail.into(), ..Self::default() };
        let outline = match node.field.kind {
            Kind::Table(Table::Case) => Self::of_case(&node.path, draft),
            Kind::Table(Table::Contender) => {
                let spec = alone(draft, &[&node.path]).and_then(|mut suite| suite.contenders.pop());
                let name = spec.map(|spec| spec.name.clone().unwrap_or_else(|| spec.default_name()));
                let is_baseline = path::split(&node.path).1 == "0";
                titled(name.unwrap_or_else(|| value("engine")), if is_baseline { "baseline" } else { "" })
            }
            Kind::Table(Table::LeftOut) => {
                let part = alone(draft, &[&node.path]).and_then(|mut suite| suite.left_out.pop());
                titled(value("what"), &part.map(|part| part.to_string()).unwrap_or_default())
            }
            Kind::Table(Table::Optimizer) => titled(value("kind"), &value("lr")),
            Kind::Table(Table::Stability) => {
                titled(node.field.label.into(), if draft.has(&node.path) { "on" } else { "off" })
            }
            _ => titled(node.field.label.into(), ""),
        };
        Self { problem, ..outline }
    }

    /// Plans this case alone, so that it keeps its facts while another one has a problem.
    fn of_case(place: &str, draft: &Draft) -> Self {
        let value = |key| draft.value(&path::join(place, key));
        let mut places = vec![place.to_owned()];
        places.extend((0..draft.count("contenders")).map(|index| path::item("contenders", index)));
        let suite = alone(draft, &places);
        let described = suite.as_ref().and_then(|suite| suite.cases.first()).map(|spec| spec.default_name());
        let described = described.unwrap_or_else(|| value("op"));
        let (title, detail) = match value("name") {
            name if name.is_empty() => (described, String::new()),
            name => (name, described),
        };
        let plan = suite.and_then(|suite| suite.plan().ok());
        let (facts, unsupported) = plan.map(|plan| (facts(&plan), unsupported(&plan))).unwrap_or_default();
        Self { title, detail, facts, unsupported, problem: None }
    }
}

/// A suite of only these items.
fn alone(draft: &Draft, places: &[impl AsRef<str>]) -> Option<Suite> {
    let mut part = DocumentMut::new();
    for place in places.iter().map(AsRef::as_ref) {
        document::insert(part.as_item_mut(), path::split(place).0, usize::MAX, draft.get(place)?.clone())?;
    }
    Suite::parse(&part.to_string(), Format::Toml).ok()
}

/// For a sweep: of its largest point.
fn facts(plan: &Plan) -> Vec<String> {
    let Some(case) = plan.cases.iter().max_by_key(|case| case.flops) else { return Vec::new() };
    let points = case.sweep.as_ref().map(|_| format!("{}, up to", words::counted(plan.cases.len(), "size")));
    let figures = [
        format!("output {}", shape_label(&case.output_shape)),
        work(case),
        words::bytes(case.bytes(plan.contenders[0].dtype)),
    ];
    points.into_iter().chain(figures).collect()
}

fn work(case: &Case) -> String {
    let flops = case.flops as f64;
    let larger =
        [("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)].into_iter().find(|&(_, size)| flops >= size);
    larger.map_or(format!("{flops} FLOP"), |(prefix, size)| {
        format!("{} {prefix}FLOP", words::significant(flops / size, 3))
    })
}

fn unsupported(plan: &Plan) -> Vec<String> {
    let lines = plan.contenders.iter().filter_map(|contender| {
        let why = plan.cases.iter().find_map(|case| unsupported_reason(contender, case))?;
        Some(format!("Not on {}: {why}", contender.name))
    });
    lines.collect()
}
