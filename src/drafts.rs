//! Suites as the page keeps them while they are edited, and the rule that no write loses another's text.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tensormark_view::editor::Draft;

use tensormark_suite::presets;

pub const UNTITLED: &str = "Untitled suite";
/// Of the links and files that were opened and never edited.
pub const MOST_UNEDITED: usize = 5;

/// A stored format: docs/page.md describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedDraft {
    pub id: String,
    /// The suite's name, or else where it came from.
    pub title: String,
    /// The user's name for the draft, which hides the title.
    pub given_name: Option<String>,
    /// It parted from a draft that another tab had.
    pub is_copy: bool,
    pub text: String,
    pub changed_ms: f64,
    pub revision: Revision,
    /// What its last editor started from.
    pub based_on: Option<Revision>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    /// New each time that a tab opens the draft.
    pub editor: String,
    pub edits: u64,
}

impl Revision {
    pub fn includes(&self, other: &Self) -> bool {
        self.editor == other.editor && self.edits >= other.edits
    }
}

/// How a draft stands to the one that is stored under its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lineage {
    /// It grew from the stored one, and may replace it.
    Ahead,
    /// The stored one grew from it.
    Behind,
    /// Each has edits that the other lacks.
    Diverged,
}

impl SavedDraft {
    /// Its id follows from its text, so opening the same text again adds nothing.
    pub fn unedited(draft: &Draft, fallback_title: &str, now_ms: f64) -> Self {
        let id = id_of(draft.text());
        Self {
            title: title_of(draft, fallback_title),
            given_name: None,
            is_copy: false,
            text: draft.text().into(),
            changed_ms: now_ms,
            revision: Revision { editor: id.clone(), edits: 0 },
            based_on: None,
            id,
        }
    }

    /// A preset or the blank suite, which need no storing until they are edited.
    pub fn built_in(id: &str) -> Option<Self> {
        let presets = presets::all().iter().map(|preset| (preset.text, preset.name));
        let (text, name) = presets.chain([("", UNTITLED)]).find(|(text, _)| id_of(text) == id)?;
        Some(Self::unedited(&Draft::new(text.into()), name, 0.0))
    }

    /// From a bare text, which is all that database 1's page kept. None for a preset.
    pub fn migrated(text: String, now_ms: f64) -> Option<Self> {
        let mut draft = Self::unedited(&Draft::new(text), UNTITLED, now_ms);
        let editor = format!("migrated-{}", draft.id);
        (!draft.is_built_in()).then(|| {
            draft.revise(&editor, now_ms);
            draft
        })
    }

    pub fn is_built_in(&self) -> bool {
        !self.is_edited() && (self.text.is_empty() || presets::all().iter().any(|it| it.text == self.text))
    }

    pub fn is_edited(&self) -> bool {
        self.revision.edits > 0
    }

    pub fn name(&self) -> String {
        let name = self.given_name.as_ref().unwrap_or(&self.title);
        if self.is_copy { format!("{name} (copy)") } else { name.clone() }
    }

    /// A blank name lets the draft follow its suite's name again.
    pub fn rename(&mut self, name: &str) {
        self.given_name = Some(name.trim().to_owned()).filter(|name| !name.is_empty());
        self.is_copy = false;
    }

    /// Takes the new text, and its name if the edit changed that.
    pub fn rewrite(&mut self, before: &Draft, after: &Draft) {
        self.text = after.text().into();
        if after.has_form() && after.value("name") != before.value("name") {
            self.title = title_of(after, UNTITLED);
        }
    }

    /// Counts one change. The first gives the draft an id of its own.
    pub fn revise(&mut self, editor: &str, now_ms: f64) {
        if !self.is_edited() {
            self.id = editor.into();
        } else if self.revision.editor != editor {
            self.based_on = Some(self.revision.clone());
        }
        self.revision = Revision { editor: editor.into(), edits: self.revision.edits + 1 };
        self.changed_ms = now_ms;
    }

    /// Leaves the original to another tab. One editor always makes the same copy, so a write can be repeated.
    pub fn become_copy(&mut self) {
        self.id = id_of(&format!("{} {}", self.id, self.revision.editor));
        self.is_copy = true;
    }

    pub fn lineage(&self, stored: &Self) -> Lineage {
        let grew_from = |later: &Self, earlier: &Self| {
            later.based_on.iter().chain([&later.revision]).any(|it| it.includes(&earlier.revision))
        };
        match (grew_from(self, stored), grew_from(stored, self)) {
            (true, _) => Lineage::Ahead,
            (_, true) => Lineage::Behind,
            _ => Lineage::Diverged,
        }
    }
}

/// The id that a text has until it is edited.
pub fn id_of(text: &str) -> String {
    format!("{:.24x}", Sha256::digest(text))
}

fn title_of(draft: &Draft, fallback: &str) -> String {
    let name = draft.value("name");
    if name.trim().is_empty() { fallback } else { name.trim() }.chars().take(80).collect()
}

pub fn sort_newest_first(drafts: &mut [SavedDraft]) {
    drafts.sort_by(|a, b| b.changed_ms.total_cmp(&a.changed_ms));
}

/// Of drafts that are sorted newest first, those that are no longer worth keeping.
pub fn surplus(drafts: &[SavedDraft]) -> impl Iterator<Item = &SavedDraft> {
    drafts.iter().filter(|draft| !draft.is_edited()).skip(MOST_UNEDITED)
}
