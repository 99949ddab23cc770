//! The draft, its undo steps, and its copy for the next visit.

use leptos::prelude::*;
use tensormark_suite::presets;
use tensormark_view::editor::{Action, Draft, Edit, Typing, Undo};

use crate::browser::memory::Memory;
use crate::ui::messages::Notice;

#[derive(Clone, Copy)]
pub struct Editing {
    pub draft: RwSignal<Draft>,
    pub undo: RwSignal<Undo>,
    /// The rows that hold this place are unfolded, and no others.
    pub revealed: RwSignal<String>,
    pub as_text: RwSignal<bool>,
    notice: RwSignal<Option<Notice>>,
}

impl Editing {
    pub(super) fn restored(notice: RwSignal<Option<Notice>>) -> Self {
        let default = || presets::find("default").expect("there is a default preset").text.into();
        let mut undo = Undo::default();
        if let Some(replaced) = Memory::ReplacedDraft.recall() {
            undo.record(&replaced, None);
        }
        Self {
            draft: RwSignal::new(Draft::new(Memory::Draft.recall().unwrap_or_else(default))),
            undo: RwSignal::new(undo),
            revealed: RwSignal::default(),
            as_text: RwSignal::new(false),
            notice,
        }
    }

    pub fn type_text(self, text: String) {
        self.change(text, Some(typing("")));
    }

    pub fn edit(self, edit: &Edit) {
        let typing = if let Edit::Type { path, .. } = edit { Some(typing(path)) } else { None };
        if let Some(text) = self.draft.with_untracked(|draft| draft.edited(edit)) {
            self.change(text, typing);
        }
    }

    pub fn act(self, action: &Action) {
        self.edit(&action.edit);
        self.revealed.set(action.reveals.clone());
    }

    /// `source` completes "Opened …".
    pub fn replace(self, text: String, source: &str) {
        self.notice.set(Some(Notice::Replaced(format!("Opened {source}."))));
        let before = self.draft.read_untracked().text().to_owned();
        // Leafing through presets must not push out the user's own text.
        if before != text && presets::all().iter().all(|preset| preset.text != before) {
            Memory::ReplacedDraft.keep(&before);
        }
        self.revealed.set(String::new());
        self.undo.write().record(&before, None);
        self.set(text);
    }

    /// With [`Undo::back`] or [`Undo::forward`].
    pub fn travel(self, step: fn(&mut Undo, &str) -> Option<String>) {
        let text = step(&mut self.undo.write(), self.draft.read_untracked().text());
        if let Some(text) = text {
            self.withdraw_offer();
            self.set(text);
        }
    }

    fn change(self, text: String, typing: Option<Typing>) {
        self.undo.write().record(self.draft.read_untracked().text(), typing);
        self.withdraw_offer();
        self.set(text);
    }

    /// The notice's Undo would no longer undo what it names.
    fn withdraw_offer(self) {
        self.notice
            .maybe_update(|notice| notice.take_if(|notice| matches!(notice, Notice::Replaced(_))).is_some());
    }

    fn set(self, text: String) {
        if !Memory::Draft.keep(&text) {
            let message =
                "This browser will not keep your edits over a reload. Download the suite to keep them.";
            self.notice.set(Some(Notice::Failure(message.into())));
        }
        self.draft.set(Draft::new(text));
    }
}

fn typing(place: &str) -> Typing {
    Typing { place: place.into(), at_ms: js_sys::Date::now() }
}
