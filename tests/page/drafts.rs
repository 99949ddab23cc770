use tensormark::drafts::{self, Lineage, MOST_UNEDITED, SavedDraft};
use tensormark_suite::presets;
use tensormark_view::editor::Draft;

fn opened(text: &str) -> SavedDraft {
    SavedDraft::unedited(&Draft::new(text.into()), "mine.toml", 0.0)
}

fn typed(draft: &SavedDraft, editor: &str, text: &str) -> SavedDraft {
    let mut edited = draft.clone();
    edited.rewrite(&Draft::new(draft.text.clone()), &Draft::new(text.into()));
    edited.revise(editor, 0.0);
    edited
}

#[test]
fn only_a_draft_that_grew_from_the_stored_one_replaces_it() {
    let first = typed(&opened("seed = 0"), "a", "seed = 1");
    let (in_a, in_b) = (typed(&first, "a", "seed = 2"), typed(&first, "b", "seed = 3"));
    let later_in_b = typed(&in_b, "b", "seed = 4");
    for later in [&in_a, &in_b, &later_in_b] {
        assert_eq!(later.id, first.id);
        assert_eq!((later.lineage(&first), first.lineage(later)), (Lineage::Ahead, Lineage::Behind));
    }
    assert_eq!(
        (in_a.lineage(&later_in_b), later_in_b.lineage(&in_a)),
        (Lineage::Diverged, Lineage::Diverged)
    );

    let [mut copy, mut later_copy] = [in_b, later_in_b];
    copy.become_copy();
    later_copy.become_copy();
    assert!(copy.id != first.id && copy.id == later_copy.id);
}

#[test]
fn each_editing_of_one_text_is_a_draft_of_its_own() {
    assert_eq!(opened("seed = 0").id, opened("seed = 0").id);
    let [a, b] = ["a", "b"].map(|editor| typed(&opened("seed = 0"), editor, "seed = 1"));
    assert!(a.id != b.id && a.id != opened("seed = 0").id);
}

#[test]
fn a_draft_follows_its_suites_name_until_it_is_given_one() {
    let nameless = typed(&opened("seed = 0"), "a", "seed = 1");
    assert_eq!(nameless.name(), "mine.toml");
    let mut named = typed(&typed(&nameless, "a", "name = 'One'"), "a", "name = 'On");
    assert_eq!(named.name(), "One");
    named.rename(" Mine ");
    assert_eq!(typed(&named, "a", "name = 'Two'").name(), "Mine");
}

#[test]
fn only_unedited_drafts_are_ever_surplus() {
    let unedited = (0..MOST_UNEDITED + 2).map(|seed| opened(&format!("seed = {seed}")));
    let all: Vec<_> = unedited.flat_map(|draft| [typed(&draft, "a", "seed = 9"), draft]).collect();
    assert_eq!(Vec::from_iter(drafts::surplus(&all)), [&all[all.len() - 3], &all[all.len() - 1]]);
}

#[test]
fn a_bare_text_migrates_as_edited_unless_it_is_a_preset() {
    let migrated = SavedDraft::migrated("name = 'Old'\n# broken [\n[".into(), 0.0).unwrap();
    assert!(migrated.is_edited() && migrated.text.ends_with("[\n["));
    assert_eq!(migrated.lineage(&typed(&migrated, "a", "seed = 1")), Lineage::Behind);
    assert_eq!(SavedDraft::migrated(presets::all()[1].text.into(), 0.0), None);
}
