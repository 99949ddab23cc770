use proptest::prelude::*;
use tensormark_suite::{Engine, Format, OpKind, Suite, presets};
use tensormark_view::editor::{Draft, Kind, Node, Outline, Typing, Undo};

const COMMENTED: &str = r#"# Mine
[[cases]]
name = "stem" # the first layer
op = "conv2d"
inputs = [[1, 3, 8, 8], [4, 3, 3, 3]]
stride = 2 # halves it
"#;

pub fn all_nodes(draft: &Draft) -> Vec<Node> {
    let (mut found, mut next) = (vec![Node::root()], 0);
    while let Some(node) = found.get(next) {
        found.extend(node.children(draft));
        next += 1;
    }
    found
}

#[track_caller]
fn node(draft: &Draft, path: &str) -> Node {
    all_nodes(draft).into_iter().find(|node| node.path == path).expect(path)
}

#[track_caller]
pub fn typed(draft: &Draft, path: &str, text: &str) -> Draft {
    draft.edited(&node(draft, path).typed(text.into()).unwrap()).unwrap()
}

#[track_caller]
pub fn pressed(draft: &Draft, path: &str, label: &str) -> Draft {
    let action =
        node(draft, path).actions(draft).into_iter().find(|action| action.label == label).expect(label);
    draft.edited(&action.edit).unwrap()
}

fn commented() -> Draft {
    Draft::new(COMMENTED.into())
}

#[test]
fn an_edit_changes_one_value_and_keeps_the_comments() {
    let edited = typed(&commented(), "cases[0].stride", "2, 1");
    assert_eq!(edited.text(), COMMENTED.replace("stride = 2", "stride = [2, 1]"));
}

#[test]
fn shapes_are_read_as_people_paste_them() {
    for text in ["1x3x9x9", "1, 3, 9, 9", "(1, 3, 9, 9)", "torch.Size([1, 3, 9, 9])"] {
        let edited = typed(&commented(), "cases[0].inputs[0].shape", text);
        assert_eq!(edited.text(), COMMENTED.replace("8, 8", "9, 9"));
    }
}

#[test]
fn unreadable_text_stays_in_its_field_with_its_problem() {
    let fields = [("inputs[0].shape", "1,,3"), ("stride", "two"), ("count", "1,000"), ("sweep", "n")];
    for (key, text) in fields {
        let path = format!("cases[0].{key}");
        let edited = typed(&commented(), &path, text);
        assert_eq!(edited.value(&path), text);
        assert!(edited.plan().is_none());
        let troubled = all_nodes(&edited).into_iter().filter(|node| node.problem(&edited).is_some());
        assert_eq!(troubled.map(|node| node.path).collect::<Vec<_>>(), [path]);
    }
}

#[test]
fn a_problem_has_a_field_and_a_line() {
    let edited = typed(&commented(), "cases[0].stride", "0");
    assert!(node(&edited, "cases[0].stride").problem(&edited).unwrap().contains("at least 1"));
    assert_eq!(edited.problems()[0].position.unwrap().line, 6);
}

#[test]
fn an_input_is_a_table_only_while_it_needs_to_be() {
    let filled = typed(&commented(), "cases[0].inputs[1].values", "1, nan, -inf");
    assert!(filled.text().contains("{ shape = [4, 3, 3, 3], values = [1, nan, -inf] }"), "{}", filled.text());
    assert!(filled.plan().is_some());
    assert_eq!(typed(&filled, "cases[0].inputs[1].values", "").text(), COMMENTED);
}

#[test]
fn every_operation_gets_its_own_inputs_and_options() {
    for op in OpKind::ALL {
        let (edited, signature) = (typed(&commented(), "cases[0].op", op.name()), op.signature());
        assert!((signature.required..=signature.inputs.len()).contains(&edited.count("cases[0].inputs")));
        assert_eq!(edited.has("cases[0].stride"), signature.options.contains(&"stride"));
        for option in signature.options {
            node(&edited, &format!("cases[0].{option}"));
        }
    }
}

#[test]
fn the_default_contenders_are_written_out_once_edited() {
    let edited = pressed(&commented(), "contenders[2]", "Make baseline");
    let engines: Vec<_> = edited.plan().unwrap().contenders.iter().map(|it| it.engine).collect();
    assert_eq!(engines, [Engine::Candle, Engine::BurnNdarray, Engine::BurnFlex]);
}

#[test]
fn a_copy_keeps_its_own_sub_tables() {
    let text = "[[cases]]\nop = 'quantize'\n[[cases.inputs]]\nshape = [8]\n[cases.config]\ndtype = 'U8'\n";
    let edited = pressed(&Draft::new(text.into()), "cases[0]", "Duplicate");
    let cases = Suite::parse(edited.text(), Format::Toml).unwrap().cases;
    assert_eq!(cases.len(), 2);
    assert_eq!(cases[0], cases[1]);
}

#[test]
fn pasted_json_runs_and_can_be_edited() {
    let draft = Draft::new(r#"{ "cases": [{ "op": "relu", "inputs": [[4]] }] }"#.into());
    assert!(draft.plan().is_some());
    assert_eq!(typed(&draft, "cases[0].count", "3").plan().unwrap().cases[0].count, 3);
}

#[test]
fn a_case_shows_its_output_work_and_who_cannot_run_it() {
    let draft = typed(&commented(), "contenders[0].dtype", "f16");
    let outline = Outline::of(&node(&draft, "cases[0]"), &draft);
    assert_eq!(outline.facts[..2], ["output 1×4×3×3", "1.94 kFLOP"]);
    assert!(outline.unsupported[0].contains("burn-ndarray has no f16"), "{outline:?}");
}

#[test]
fn every_preset_opens_without_a_problem_at_any_field() {
    for preset in presets::all() {
        let draft = Draft::new(preset.text.into());
        for node in all_nodes(&draft) {
            assert_eq!(node.problem(&draft), None, "{}: {}", preset.name, node.path);
        }
    }
}

#[test]
fn a_burst_of_typing_is_one_step() {
    let mut undo = Undo::default();
    for (before, at_ms) in [("", 0.0), ("a", 100.0), ("ab", 5_000.0)] {
        undo.record(before, Some(Typing { place: "name".into(), at_ms }));
    }
    assert_eq!(undo.back("abc").unwrap(), "ab");
    assert_eq!(undo.back("ab").unwrap(), "");
    assert_eq!(undo.back(""), None);
    assert_eq!(undo.forward("").unwrap(), "ab");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn no_edits_break_the_form_or_lose_what_was_typed(
        steps in prop::collection::vec((any::<prop::sample::Index>(), any::<bool>(), r#"[0-9nx=,.'"\[\] #é-]{0,6}"#), 12),
    ) {
        let mut draft = commented();
        for (index, presses, text) in steps {
            let nodes = all_nodes(&draft);
            let node = index.get(&nodes);
            if presses {
                let actions: Vec<_> = nodes.iter().flat_map(|node| node.actions(&draft)).collect();
                draft = draft.edited(&index.get(&actions).edit).unwrap();
            } else if let Kind::Control(control) = node.field.kind {
                draft = draft.edited(&node.typed(text.clone()).unwrap()).unwrap();
                prop_assert_eq!(draft.value(&node.path), control.tidied(&text));
            }
            prop_assert!(draft.has_form(), "{}", draft.text());
        }
    }
}
