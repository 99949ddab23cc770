use std::collections::BTreeSet;

use serde_json::Value;
use tensormark_suite::Suite;
use tensormark_view::editor::{Draft, Table};

use crate::editing::{all_nodes, pressed, typed};

#[test]
fn the_published_schema_is_current() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/suite.schema.json");
    let current = serde_json::to_string_pretty(&schemars::schema_for!(Suite)).unwrap() + "\n";
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(file, &current).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == current, "run UPDATE_SCHEMA=1 cargo test --test page");
}

/// Of a table, or of any of its alternatives.
fn keys(schema: &Value) -> BTreeSet<&str> {
    let own = schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
    let alternatives = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    own.chain(alternatives.flat_map(keys)).collect()
}

#[test]
fn the_form_has_every_key_of_the_schema() {
    use Table::{Benchmark, Case, Contender, Input, LeftOut, Optimizer, Quant, Stability, View};
    let schema = schemars::schema_for!(Suite).to_value();
    let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let published: BTreeSet<_> = tables.map(keys).filter(|keys| !keys.is_empty()).collect();
    let described =
        [Table::Suite, Benchmark, Case, Contender, Input, LeftOut, Optimizer, Quant, Stability, View]
            .map(|table| table.fields().iter().map(|field| field.key).collect());
    assert_eq!(BTreeSet::from(described), published);
}

#[test]
fn each_default_that_the_form_shows_is_the_real_one() {
    let text = "cases = [
        { op = 'conv_transpose1d', inputs = [[1, 2, 4], [2, 2, 3]] },
        { op = 'softmax', inputs = [[2, 4]] },
        { op = 'layer_norm', inputs = [[2, 4]] },
        { op = 'attention', inputs = [[1, 1, 2, 4], [1, 1, 2, 4], [1, 1, 2, 4]] },
        { name = 'codes', op = 'quantize', inputs = [[2, 4]] },
    ]";
    let draft = pressed(&Draft::new(text.into()), "stability", "Add stability tests");
    let meaning = |draft: &Draft| {
        let plan = draft.plan().unwrap_or_else(|| panic!("{:?}", draft.problems())).clone();
        (plan.cases, Suite { cases: Vec::new(), ..plan.suite })
    };
    for node in all_nodes(&draft).iter().filter(|node| !node.field.default.is_empty()) {
        assert_eq!(meaning(&typed(&draft, &node.path, node.field.default)), meaning(&draft), "{}", node.path);
    }
}
