//! The drafts, and keeping the open one saved.
//!
//! A draft belongs to the first tab that has it open, and an edit in any other tab goes to a copy. Locks
//! tell whose it is. Where they cannot, the store still makes a copy before it would lose an edit.

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::Date;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{Notices, new_id};
use crate::browser::journal::{self, Entry};
use crate::browser::lock::Lock;
use crate::browser::preference::Preference;
use crate::browser::store::{Store, StoreError};
use crate::drafts::{self, SavedDraft};
use tensormark_suite::presets;

/// A frozen tab can hold the database up for ever.
const PATIENCE_MS: u32 = 5_000;

#[derive(Clone, Copy)]
pub struct Drafts {
    pub open: RwSignal<SavedDraft>,
    /// Newest first. A built-in suite is not among them until it is edited.
    pub all: RwSignal<Vec<SavedDraft>>,
    /// This tab's name in the open draft's revisions.
    editor: StoredValue<String>,
    lock: StoredValue<Option<Lock>, LocalStorage>,
    /// Oldest first, and one for each editor.
    unsaved: StoredValue<Vec<Entry>>,
    notices: Notices,
}

impl Drafts {
    /// With the draft that this tab had open before a reload, or else the newest.
    pub(super) async fn restored(notices: Notices) -> Self {
        let drafts = Self {
            open: RwSignal::new(default_preset()),
            all: RwSignal::default(),
            editor: StoredValue::default(),
            lock: StoredValue::new_local(None),
            unsaved: StoredValue::new(journal::entries()),
            notices,
        };
        drafts.list_unsaved();
        if let Err(why) = drafts.refresh().await {
            notices.fail(format!("Saved drafts are not available in this browser ({why})."));
        }
        let last = Preference::OpenDraft.get().unwrap_or_default();
        let (id, editor) = last.split_once(' ').unwrap_or_default();
        // The last edit may have gone to a copy, which only its editor identifies.
        let own = drafts.all.read_untracked().iter().find(|it| it.revision.editor == editor).cloned();
        drafts.switch_to(own.or_else(|| drafts.find(id)).unwrap_or_else(|| drafts.newest()));
        drafts
    }

    pub(super) fn find(self, id: &str) -> Option<SavedDraft> {
        let saved = self.all.read_untracked().iter().find(|draft| draft.id == id).cloned();
        saved.or_else(|| SavedDraft::built_in(id))
    }

    pub(super) fn newest(self) -> SavedDraft {
        self.all.read_untracked().first().cloned().unwrap_or_else(default_preset)
    }

    pub(super) fn switch_to(self, draft: SavedDraft) {
        self.editor.set_value(new_id());
        self.open.set(draft);
        self.claim();
    }

    /// Changes the open draft, and saves it.
    pub(super) fn change(self, change: impl FnOnce(&mut SavedDraft)) {
        let mut draft = self.open.get_untracked();
        let (old_id, was_edited, was_built_in) = (draft.id.clone(), draft.is_edited(), draft.is_built_in());
        change(&mut draft);
        draft.revise(&self.editor.read_value(), Date::now());
        if self.lock.read_value().as_ref().is_some_and(Lock::is_waiting) {
            draft.become_copy();
            self.announce_copy(&draft);
        }
        self.open.set(draft.clone());
        if draft.id != old_id {
            self.claim();
        }
        self.save(draft);
        if !was_edited && !was_built_in {
            self.delete(old_id);
        }
    }

    pub fn rename(self, name: &str) {
        self.change(|draft| draft.rename(name));
    }

    pub(super) fn save(self, draft: SavedDraft) {
        self.unsaved.write_value().retain(|entry| entry.draft.revision.editor != draft.revision.editor);
        let is_edited = draft.is_edited();
        self.unsaved.write_value().push(Entry::write(draft));
        self.list_unsaved();
        spawn_local(async move {
            let saved = if is_edited { self.flush().await } else { self.read().await };
            if let (Err(why), true) = (saved, self.would_lose_edits()) {
                let advice = "Download the suite to keep them";
                self.notices.fail(format!("This browser did not save your edits ({why}). {advice}."));
            }
        });
    }

    pub(super) fn delete(self, id: String) {
        self.unsaved
            .write_value()
            .extract_if(.., |entry| entry.draft.id == id)
            .for_each(|entry| entry.erase());
        self.all.write().retain(|draft| draft.id != id);
        spawn_local(async move {
            if let Err(why) = async { Store::open().await?.delete_draft(&id).done().await }.await {
                self.notices.fail(format!("This browser did not delete the draft ({why})."));
            }
        });
    }

    /// Whether some edit is only in this page's memory.
    pub fn would_lose_edits(self) -> bool {
        self.unsaved.read_value().iter().any(|entry| entry.draft.is_edited() && !entry.is_written)
    }

    pub(super) fn refresh_soon(self) {
        spawn_local(async move { self.read().await.unwrap_or_default() });
    }

    /// Reads the list again. If that takes too long, it goes on in the background.
    pub(super) async fn refresh(self) -> Result<(), String> {
        let (sender, outcome) = oneshot::channel();
        spawn_local(async move { drop(sender.send(self.read().await)) });
        match select(outcome, TimeoutFuture::new(PATIENCE_MS)).await {
            Either::Left((Ok(outcome), _)) => outcome.map_err(|why| why.to_string()),
            _ => Err("its database does not answer; close this site's other tabs".into()),
        }
    }

    async fn read(self) -> Result<(), StoreError> {
        // A full database can still be read.
        let flushed = self.flush().await;
        self.all.set(Store::open().await?.drafts().await?);
        self.list_unsaved();
        flushed.or_else(|why| if self.would_lose_edits() { Err(why) } else { Ok(()) })
    }

    /// Moves the journal's entries to the database. Several flushes may overlap, since a write can be repeated.
    async fn flush(self) -> Result<(), StoreError> {
        let store = Store::open().await?;
        while let Some(entry) = self.unsaved.with_value(|unsaved| unsaved.first().cloned()) {
            let placed = store.save_draft(entry.draft.clone()).await?;
            entry.erase();
            self.unsaved.write_value().retain(|other| !entry.draft.revision.includes(&other.draft.revision));
            let is_open = placed.revision.editor == *self.editor.read_value();
            if is_open && placed.id != entry.draft.id && entry.draft.id == self.open.read_untracked().id {
                self.open.update(|open| (open.id, open.is_copy) = (placed.id.clone(), true));
                self.claim();
                self.announce_copy(&placed);
                self.refresh_soon();
            }
        }
        Ok(())
    }

    fn list_unsaved(self) {
        self.all.update(|all| {
            for Entry { draft, .. } in self.unsaved.read_value().iter() {
                all.retain(|listed| listed.id != draft.id);
                all.push(draft.clone());
            }
            drafts::sort_newest_first(all);
        });
    }

    /// Makes the open draft this tab's own: after a reload, and before other tabs.
    fn claim(self) {
        let (id, is_edited) = self.open.with_untracked(|open| (open.id.clone(), open.is_edited()));
        Preference::OpenDraft.set(&format!("{id} {}", *self.editor.read_value()));
        self.lock.set_value(None);
        if is_edited {
            spawn_local(async move {
                let lock = Lock::request(&format!("tensormark draft {id}")).await;
                if self.open.read_untracked().id == id {
                    self.lock.set_value(Some(lock));
                }
            });
        }
    }

    fn announce_copy(self, copy: &SavedDraft) {
        let name = copy.name();
        self.notices.inform(format!("Another tab has that draft, so your edits here go to “{name}”."));
    }
}

fn default_preset() -> SavedDraft {
    SavedDraft::built_in(&drafts::id_of(presets::all()[0].text)).expect("a preset is built in")
}
