//! The IndexedDB database. Every value is JSON text; docs/page.md describes the layout, which is a promise.

mod drafts;
mod runs;

use std::fmt;

use idb::{Database, ObjectStore, Transaction, TransactionMode};
use wasm_bindgen::JsValue;
use web_sys::{DomException, IdbTransaction};

/// Version 2 added the drafts.
const VERSION: u32 = 2;

pub struct Store(Database);

/// Why the browser would not read or write.
#[derive(Clone, Debug)]
pub struct StoreError(String);

impl fmt::Display for StoreError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<idb::Error> for StoreError {
    fn from(error: idb::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<DomException> for StoreError {
    fn from(error: DomException) -> Self {
        let is_full = error.name() == "QuotaExceededError";
        Self(if is_full { "its storage is full".into() } else { error.message() })
    }
}

impl Store {
    pub async fn open() -> Result<Self, StoreError> {
        let mut builder = Database::builder("tensormark").version(VERSION);
        // An upgrade adds the stores that are missing, and deletes any that is not named here.
        for name in runs::STORES.into_iter().chain([drafts::DRAFTS]) {
            builder = builder.add_object_store(ObjectStore::builder(name));
        }
        Ok(Self(builder.build().await?))
    }

    fn write(
        &self,
        stores: &[&str],
        requests: impl FnOnce(&Transaction) -> Result<(), idb::Error>,
    ) -> Saving {
        Saving(self.begin(stores).and_then(|writing| {
            let requested = requests(&writing);
            Saving::after(writing, requested).0
        }))
    }

    fn begin(&self, stores: &[&str]) -> Result<Transaction, StoreError> {
        Ok(self.0.transaction(stores, TransactionMode::ReadWrite)?)
    }
}

impl Drop for Store {
    /// Writes that have begun still finish.
    fn drop(&mut self) {
        self.0.close();
    }
}

/// A transaction that has begun. Writes take effect in the order that they began in.
#[must_use]
pub struct Saving(Result<Transaction, StoreError>);

impl Saving {
    fn after(writing: Transaction, requested: Result<(), idb::Error>) -> Self {
        Self(match requested {
            Ok(()) => Ok(writing),
            // A value that is too large ends the transaction at once, and only the next request fails.
            Err(error) => Err(IdbTransaction::from(writing).error().map_or_else(|| error.into(), Into::into)),
        })
    }

    pub async fn done(self) -> Result<(), StoreError> {
        // Only the transaction itself knows why it was aborted.
        let writing = IdbTransaction::from(self.0?);
        match Transaction::from(writing.clone()).await {
            Ok(outcome) if outcome.is_committed() => Ok(()),
            _ => Err(writing.error().map_or_else(|| StoreError("the write was aborted".into()), Into::into)),
        }
    }
}

fn put(writing: &Transaction, store: &str, key: &JsValue, json: &str) -> Result<(), idb::Error> {
    writing.object_store(store)?.put(&json.into(), Some(key)).map(drop)
}

fn text(value: &JsValue) -> String {
    value.as_string().unwrap_or_default()
}
