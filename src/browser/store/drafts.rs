//! Saved drafts.

use idb::{Transaction, TransactionMode};
use wasm_bindgen::JsValue;

use super::{Saving, Store, StoreError, put, text};
use crate::drafts::{self, Lineage, SavedDraft};

/// By draft id.
pub(super) const DRAFTS: &str = "drafts";

impl Store {
    /// Newest first.
    pub async fn drafts(&self) -> Result<Vec<SavedDraft>, StoreError> {
        Ok(all(&self.0.transaction(&[DRAFTS], TransactionMode::ReadOnly)?).await?)
    }

    /// Returns the draft as it was placed: a copy, if the stored one has edits that it lacks.
    pub async fn save_draft(&self, mut draft: SavedDraft) -> Result<SavedDraft, StoreError> {
        let writing = self.begin(&[DRAFTS])?;
        let requested = place(&writing, &mut draft).await;
        Saving::after(writing, requested).done().await.map(|()| draft)
    }

    pub fn delete_draft(&self, id: &str) -> Saving {
        self.write(&[DRAFTS], |writing| delete(writing, id))
    }
}

/// Reads and writes in one transaction, so that no other tab can write in between.
async fn place(writing: &Transaction, draft: &mut SavedDraft) -> Result<(), idb::Error> {
    while let Some(stored) = writing.object_store(DRAFTS)?.get(JsValue::from(&draft.id))?.await? {
        match read(&stored).map_or(Lineage::Diverged, |stored| draft.lineage(&stored)) {
            Lineage::Ahead => break,
            Lineage::Behind => return Ok(()),
            Lineage::Diverged => draft.become_copy(),
        }
    }
    let json = serde_json::to_string(draft).expect("a draft has string keys");
    put(writing, DRAFTS, &JsValue::from(&draft.id), &json)?;
    if !draft.is_edited() {
        drafts::surplus(&all(writing).await?).try_for_each(|old| delete(writing, &old.id))?;
    }
    Ok(())
}

async fn all(transaction: &Transaction) -> Result<Vec<SavedDraft>, idb::Error> {
    let values = transaction.object_store(DRAFTS)?.get_all(None, None)?.await?;
    let mut all: Vec<_> = values.iter().filter_map(read).collect();
    drafts::sort_newest_first(&mut all);
    Ok(all)
}

fn delete(writing: &Transaction, id: &str) -> Result<(), idb::Error> {
    writing.object_store(DRAFTS)?.delete(JsValue::from(id)).map(drop)
}

fn read(value: &JsValue) -> Option<SavedDraft> {
    serde_json::from_str(&text(value)).ok()
}
