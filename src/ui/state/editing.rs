//! The open draft's text, and its undo steps.

use js_sys::Date;
use leptos::prelude::*;
use tensormark_view::editor::{Action, Draft, Edit, Typing, Undo};

use super::drafts::Drafts;
use super::{Notice, Notices};
use crate::drafts::SavedDraft;

#[derive(Clone, Copy)]
pub struct Editing {
    pub drafts: Drafts,
    /// The open draft, parsed.
    pub draft: RwSignal<Draft>,
    /// Of the open draft alone, so that no step brings in another draft's text.
    pub undo: RwSignal<Undo>,
    /// The rows that hold this place are unfolded, and no others.
    pub revealed: RwSignal<String>,
    pub as_text: RwSignal<bool>,
    notices: Notices,
}

impl Editing {
    pub(super) async fn restored(notices: Notices) -> Self {
        let drafts = Drafts::restored(notices).await;
        Self {
            drafts,
            draft: RwSignal::new(Draft::new(drafts.open.read_untracked().text.clone())),
            undo: RwSignal::default(),
            revealed: RwSignal::default(),
            as_text: RwSignal::new(false),
            notices,
        }
    }

    pub fn type_text(self, text: String) {
        self.change(Draft::new(text), Some(typing("")));
    }

    pub fn edit(self, edit: &Edit) {
        let typing = if let Edit::Type { path, .. } = edit { Some(typing(path)) } else { None };
        if let Some(edited) = self.draft.with_untracked(|draft| draft.edited(edit)) {
            self.change(edited, typing);
        }
    }

    pub fn act(self, action: &Action) {
        self.edit(&action.edit);
        self.revealed.set(action.reveals.clone());
    }

    /// With [`Undo::back`] or [`Undo::forward`].
    pub fn travel(self, step: fn(&mut Undo, &str) -> Option<String>) {
        let text = step(&mut self.undo.write(), self.draft.read_untracked().text());
        if let Some(text) = text {
            self.set(Draft::new(text));
        }
    }

    fn change(self, after: Draft, typing: Option<Typing>) {
        if after.text() != self.draft.read_untracked().text() {
            self.undo.write().record(self.draft.read_untracked().text(), typing);
            self.set(after);
        }
    }

    fn set(self, after: Draft) {
        self.notices.dismiss_if(|notice| matches!(notice, Notice::Opened { .. }));
        self.drafts.change(|saved| saved.rewrite(&self.draft.read_untracked(), &after));
        self.draft.set(after);
    }

    pub(super) fn open_new(self, text: String, fallback_title: &str) {
        let draft = Draft::new(text);
        let saved = SavedDraft::unedited(&draft, fallback_title, Date::now());
        if !saved.is_built_in() {
            self.drafts.save(saved.clone());
        }
        self.show(saved, draft);
    }

    pub(super) async fn open_saved(self, id: &str) {
        // Another tab may have changed it. If the database fails, the list still has what this tab knows.
        self.drafts.refresh().await.ok();
        match self.drafts.find(id) {
            Some(saved) => self.open(saved),
            None => self.notices.fail("That draft has been deleted.".into()),
        }
    }

    /// Deletes the open draft, and opens the newest of the others.
    pub fn delete(self) {
        self.drafts.delete(self.drafts.open.with_untracked(|open| open.id.clone()));
        self.open(self.drafts.newest());
    }

    fn open(self, saved: SavedDraft) {
        let draft = Draft::new(saved.text.clone());
        self.notices.dismiss_if(|notice| matches!(notice, Notice::Opened { .. }));
        self.show(saved, draft);
    }

    fn show(self, saved: SavedDraft, draft: Draft) {
        self.drafts.switch_to(saved);
        self.undo.set(Undo::default());
        self.revealed.set(String::new());
        self.draft.set(draft);
    }
}

fn typing(place: &str) -> Typing {
    Typing { place: place.into(), at_ms: Date::now() }
}
