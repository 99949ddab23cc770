//! Edits that the database does not have yet.
//!
//! A reload can abort a write to the database, but not one to local storage. So each edit is put here
//! first, and whichever tab starts next finishes the write.

use js_sys::Date;
use web_sys::Storage;

use super::window;
use crate::drafts::SavedDraft;

/// Followed by the draft's editor.
const PREFIX: &str = "tensormark.unsaved-draft.";
/// Database 1's page kept these two bare texts, the later one first.
const VERSION_1_KEYS: [&str; 2] = ["tensormark.draft", "tensormark.replaced-draft"];

#[derive(Clone)]
pub struct Entry {
    pub draft: SavedDraft,
    /// False if the browser refused it, or had no room.
    pub is_written: bool,
    key: String,
}

impl Entry {
    /// Takes the place of the same editor's last entry.
    pub fn write(draft: SavedDraft) -> Self {
        let key = format!("{PREFIX}{}", draft.revision.editor);
        let json = serde_json::to_string(&draft).expect("a draft has string keys");
        let is_written = storage().is_some_and(|storage| storage.set_item(&key, &json).is_ok());
        Self { draft, is_written, key }
    }

    fn read(storage: &Storage, key: String, now_ms: f64) -> Option<Self> {
        let value = || storage.get_item(&key).ok().flatten();
        let draft = match VERSION_1_KEYS.iter().position(|old| *old == key) {
            Some(age) => SavedDraft::migrated(value()?, now_ms - age as f64)?,
            None if key.starts_with(PREFIX) => serde_json::from_str(&value()?).ok()?,
            None => return None,
        };
        Some(Self { draft, is_written: true, key })
    }

    /// A later edit that has taken its place stays.
    pub fn erase(&self) {
        let Some(storage) = storage() else { return };
        let current = Self::read(&storage, self.key.clone(), Date::now());
        if current.is_some_and(|current| self.draft.revision.includes(&current.draft.revision)) {
            storage.remove_item(&self.key).ok();
        }
    }
}

/// Of every tab, oldest first.
pub fn entries() -> Vec<Entry> {
    let Some(storage) = storage() else { return Vec::new() };
    let now_ms = Date::now();
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut entries: Vec<_> = keys.filter_map(|key| Entry::read(&storage, key, now_ms)).collect();
    entries.sort_by(|a, b| a.draft.changed_ms.total_cmp(&b.draft.changed_ms));
    entries
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}
