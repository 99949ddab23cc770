//! No edit in the form loses a comment, a key's place, an option, or text that the form cannot read.

use proptest::prelude::*;
use tensormark_suite::{Format, OpKind, Suite};
use tensormark_view::editor::{Draft, Kind};

use crate::editing::{all_nodes, pressed, typed};

const TABLES: &str = r#"# c01
name = "Mine" # c02
# c03
seed = 4

# c04
[[cases]] # c05
# c06
name = "stem" # c07
op = "conv2d"
inputs = [
  # c08
  [1, 4, 8, 8], # c09
  { shape = [4, 2, 3, 3], fill = "normal", scale = 2 }, # c10
]
# c11
stride = 2 # c12
groups = 2 # c13
count = 3

# c14
[benchmark]
iterations = 5 # c15

# c16
[[cases]]
op = "relu" # c17
inputs = [[8]]
# c18
"#;

const INLINE: &str = r#"contenders = [ # c01
  { engine = "burn-flex" }, # c02
  # c03
  { engine = "candle" } # c04
]
cases = [{ op = "conv2d", stride = 2, groups = 1, inputs = [[1, 1, 4, 4], # c05
  [1, 1, 3, 3]] }, { # c06
  op = "sum", # c07
  # c08
  axis = 0, inputs = [{ shape = [2, # c09
  2], view = [{ transpose = [0, 1] }] }] # c10
}] # c11
description = """
# not a comment
"""
# c12
stability.num_steps = 5 # c13"#;

const SUB_TABLES: &str = "# c01\r
[[cases]]\r
op = 'quantize' # c02\r
sweep.n = [1, 2] # c03\r
# c04\r
[[cases.inputs]] # c05\r
shape = ['n'] # c06\r
# c07\r
[cases.config]\r
dtype = 'U8' # c08\r
# c09\r
[[cases.inputs.view]]\r
narrow = [0, 0, 1] # c10\r
[[stability.optimizers]] # c11\r
kind = 'sgd' # c12\r
";

const UNREADABLE: &str = "benchmark = 'quick' # c01
contenders = ['candle', 'flex'] # c02
# c03
[cases] # c04
op = 'relu' # c05
inputs = '4x4' # c06
config = 8 # c07
";

fn draft(text: &str) -> Draft {
    Draft::new(text.into())
}

#[test]
fn erasing_and_retyping_changes_only_the_value() {
    for (path, old, new, text) in [
        ("cases[0].stride", "stride = 2", "stride = 3", "3"),
        ("cases[0].name", "stem", "other", "other"),
        ("name", "Mine", "Ours", "Ours"),
        ("seed", "seed = 4", "seed = 5", "5"),
        ("benchmark.iterations", "iterations = 5", "iterations = 6", "6"),
        ("cases[0].inputs[1].fill", "normal", "uniform", "uniform"),
        ("cases[0].inputs[0].shape", "8, 8", "9, 9", "1x4x9x9"),
    ] {
        let erased = typed(&draft(TABLES), path, "");
        assert_eq!(erased.value(path), "");
        let elsewhere = typed(&erased, "cases[0].count", "7");
        let expected = TABLES.replace(old, new).replace("count = 3", "count = 7");
        assert_eq!(typed(&elsewhere, path, text).text(), expected);
    }
}

#[test]
fn an_erased_key_takes_its_default_and_leaves_its_comments() {
    let erased = typed(&draft(TABLES), "cases[0].stride", "");
    assert_eq!(erased.text(), TABLES.replace("stride = 2 ", ""));
    assert!(erased.plan().is_some());
}

#[test]
fn an_erased_view_step_keeps_its_field() {
    let path = "cases[1].inputs[0].view[0].transpose";
    let retyped = typed(&typed(&draft(INLINE), path, ""), path, "1, 0");
    assert_eq!(retyped.text().trim_end(), INLINE.replace("[0, 1]", "[1, 0]"));
}

#[test]
fn a_new_input_goes_below_the_comment_of_the_last() {
    let added = pressed(&draft(TABLES), "cases[0].inputs", "Add bias");
    assert_eq!(added.text(), TABLES.replace("# c10\n", "# c10\n  \"\",\n"));
    assert_eq!(pressed(&added, "cases[0].inputs[2]", "Remove").text(), TABLES);
}

#[test]
fn a_removed_case_leaves_its_comments_where_it_was() {
    let (start, end) = (TABLES.find("\n# c04").unwrap(), TABLES.find("\n# c14").unwrap());
    let left = "# c04\n# c05\n# c06\n# c07\n  # c08\n  # c09\n  # c10\n# c11\n# c12\n# c13\n";
    let removed = pressed(&draft(TABLES), "cases[0]", "Remove");
    let filled = |text: &str| text.lines().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
    assert_eq!(filled(removed.text()), filled(&[&TABLES[..start], left, &TABLES[end..]].concat()));
}

#[test]
fn a_moved_contender_takes_its_comments_along() {
    let moved = pressed(&draft(INLINE), "contenders[1]", "Make baseline");
    let expected = r#"contenders = [ # c01
  # c03
  { engine = "candle" }, # c04
  { engine = "burn-flex" } # c02
]"#;
    assert!(moved.text().starts_with(expected), "{}", moved.text());

    let (first, second) = ("\n# a\n[[contenders]]\nengine = 'candle'\n", "\n# b\n[[contenders]] # c\n");
    let moved = pressed(&draft(&[first, second].concat()), "contenders[1]", "Make baseline");
    assert_eq!(moved.text(), [second, first].concat());
}

#[test]
fn a_new_case_moves_no_other_table() {
    let added = pressed(&draft(TABLES), "cases", "Add a case");
    assert!(added.text().starts_with(TABLES.strip_suffix("# c18\n").unwrap()), "{}", added.text());
}

#[test]
fn a_table_typed_for_a_list_becomes_its_first_item() {
    let text = "# Mine\n[cases]\nop = 'relu' # quick\ninputs = [[8]]\n";
    let added = pressed(&draft(text), "cases", "Add a case");
    assert!(added.text().starts_with(&text.replace("[cases]", "[[cases]]")), "{}", added.text());
    assert_eq!(added.plan().unwrap().cases.len(), 2);
}

#[test]
fn only_remove_deletes_what_the_form_cannot_read() {
    for start in [draft(UNREADABLE), pressed(&draft(UNREADABLE), "cases", "Add a case")] {
        for node in all_nodes(&start) {
            let actions = node.actions(&start).into_iter().filter(|action| action.label != "Remove");
            let typing = node.typed("1".into()).filter(|_| !start.has(&node.path));
            for edit in actions.map(|action| action.edit).chain(typing) {
                let edited = start.edited(&edit).unwrap_or_else(|| panic!("{edit:?} does nothing"));
                for kept in ["'quick'", "'candle'", "'flex'", "'relu'", "'4x4'", "config = 8"] {
                    assert!(edited.text().contains(kept), "{edit:?} gives\n{}", edited.text());
                }
            }
        }
    }
}

#[test]
fn a_tour_of_every_operation_ends_with_the_text_that_it_began_with() {
    for text in [TABLES, INLINE] {
        let change = |draft, op: &OpKind| typed(&draft, "cases[0].op", op.name());
        let toured = OpKind::ALL.iter().chain([&OpKind::Conv2d]).fold(draft(text), change);
        assert_eq!(toured.text().trim_end(), text.trim_end());
    }
}

#[test]
fn options_come_back_after_other_edits() {
    let relu = typed(&typed(&draft(TABLES), "cases[0].groups", ""), "cases[0].op", "relu");
    assert!(relu.plan().is_some(), "{:?}", relu.problems());
    let copied = pressed(&relu, "cases[0]", "Duplicate");
    let softmax = typed(&typed(&copied, "cases[2].op", "softmax"), "cases[2].axis", "0");
    let shifted = pressed(&typed(&softmax, "cases[2].op", "gelu"), "cases[1]", "Remove");
    let back = typed(&typed(&shifted, "cases[0].op", "conv2d"), "cases[1].op", "sum");

    let mut expected = Suite::parse(TABLES, Format::Toml).unwrap();
    expected.cases[0].groups = None;
    (expected.cases[1].op, expected.cases[1].axis) = (OpKind::Sum, Some(0));
    assert_eq!(Suite::parse(back.text(), Format::Toml).unwrap(), expected);
}

#[test]
fn an_input_that_was_set_aside_does_not_replace_a_removed_one() {
    let biased = pressed(&draft(TABLES), "cases[0].inputs", "Add bias");
    let removed = pressed(&typed(&biased, "cases[0].op", "rms_norm"), "cases[0].inputs[1]", "Remove");
    assert_eq!(removed.count("cases[0].inputs"), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn no_edits_lose_a_comment(
        start in prop::sample::select(&[TABLES, INLINE, SUB_TABLES, UNREADABLE][..]),
        steps in prop::collection::vec((0..5, any::<[prop::sample::Index; 2]>(), r#"[0-9n=,"\[\] #]{0,4}"#), 12),
    ) {
        let comments: Vec<_> = start.match_indices("# c").map(|(at, _)| &start[at..at + 5]).collect();
        let mut draft = draft(start);
        for (kind, [which, op], text) in steps {
            let nodes = all_nodes(&draft);
            let fields = nodes.iter().filter(|node| matches!(node.field.kind, Kind::Control(_)));
            let filled = fields.clone().filter(|node| draft.has(&node.path));
            let edits: Vec<_> = match kind {
                0 => nodes.iter().flat_map(|node| node.actions(&draft)).map(|action| action.edit).collect(),
                1 => fields.filter_map(|node| node.typed(text.clone())).collect(),
                2 => filled.filter_map(|node| node.typed(text.clone())).collect(),
                3 => filled.filter_map(|node| node.typed(String::new())).collect(),
                _ => {
                    let ops = fields.filter(|node| node.field.key == "op");
                    ops.filter_map(|node| node.typed(op.get(OpKind::ALL).name().into())).collect()
                }
            };
            if edits.is_empty() {
                continue;
            }
            let edit = which.get(&edits);
            draft = draft.edited(edit).unwrap();
            prop_assert!(draft.has_form(), "{:?} gives\n{}", edit, draft.text());
            for comment in &comments {
                let is_kept = draft.text().lines().any(|line| line.ends_with(comment));
                prop_assert!(is_kept, "{:?} loses {} from\n{}", edit, comment, draft.text());
            }
        }
    }
}
