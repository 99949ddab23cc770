//! Saved runs in IndexedDB. Every value is JSON text; docs/page.md describes the layout, which is a promise.

use idb::{Database, KeyRange, ObjectStore, Transaction, TransactionMode};
use js_sys::Array;
use tensormark_report::{Changes, LiveReport, Report};
use tensormark_suite::Format;
use wasm_bindgen::JsValue;
use web_sys::{DomException, IdbTransaction};

use crate::history::{Summary, json};

/// By run id.
const SUMMARIES: &str = "summaries";
/// By run id.
const REPORTS: &str = "reports";
/// By `[run id, place]`: the rows that changed after the report was last saved whole.
const CASES: &str = "cases";
const STORES: [&str; 3] = [SUMMARIES, REPORTS, CASES];

pub struct Store(Database);

/// Why the browser would not read or write.
#[derive(Clone, Debug)]
pub struct Refusal(pub String);

impl From<idb::Error> for Refusal {
    fn from(error: idb::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<DomException> for Refusal {
    fn from(error: DomException) -> Self {
        Self(if error.name() == "QuotaExceededError" {
            "its storage is full".into()
        } else {
            error.message()
        })
    }
}

impl Store {
    pub async fn open() -> Result<Self, Refusal> {
        let add = |builder: idb::builder::DatabaseBuilder, name| {
            builder.add_object_store(ObjectStore::builder(name))
        };
        Ok(Self(STORES.into_iter().fold(Database::builder("tensormark").version(1), add).build().await?))
    }

    /// Newest first.
    pub async fn list(&self) -> Result<Vec<Summary>, Refusal> {
        let reading = self.0.transaction(&[SUMMARIES], TransactionMode::ReadOnly)?;
        let values = reading.object_store(SUMMARIES)?.get_all(None, None)?.await?;
        let read =
            |value: &JsValue| Format::Json.read(&text(value)).map_err(|problem| Refusal(problem.to_string()));
        let mut summaries = values.iter().map(read).collect::<Result<Vec<Summary>, _>>()?;
        summaries.sort_by(|a, b| b.started_at.cmp(&a.started_at));
        Ok(summaries)
    }

    pub async fn load(&self, id: &str) -> Result<Report, Refusal> {
        let reading = self.0.transaction(&STORES, TransactionMode::ReadOnly)?;
        let cases = reading.object_store(CASES)?;
        let keys = cases.get_all_keys(Some(cases_of(id)?.into()), None)?.await?;
        let values = cases.get_all(Some(cases_of(id)?.into()), None)?.await?;
        let snapshot = reading.object_store(REPORTS)?.get(JsValue::from(id))?.await?;
        let snapshot = snapshot.ok_or_else(|| Refusal("the run has been deleted".into()))?;
        let index = |key: &JsValue| Array::from(key).get(1).as_f64().unwrap_or(0.0) as usize;
        let later: Vec<_> = keys.iter().map(index).zip(values.iter().map(text)).collect();
        LiveReport::restore(&text(&snapshot), &Changes { parts: later })
            .map(LiveReport::abandon)
            .map_err(|problem| Refusal(problem.to_string()))
    }

    pub fn save(&self, summary: &Summary, report: &Report) -> Saving {
        self.write(|writing| {
            put(writing, SUMMARIES, &summary.id.as_str().into(), &json(summary))?;
            put(writing, REPORTS, &summary.id.as_str().into(), &json(report))?;
            writing.object_store(CASES)?.delete(cases_of(&summary.id)?).map(drop)
        })
    }

    pub fn save_rows(&self, id: &str, changes: &Changes) -> Saving {
        self.write(|writing| {
            changes
                .parts
                .iter()
                .try_for_each(|(place, json)| put(writing, CASES, &case_key(id, *place as f64), json))
        })
    }

    pub fn rename(&self, summary: &Summary) -> Saving {
        self.write(|writing| put(writing, SUMMARIES, &summary.id.as_str().into(), &json(summary)))
    }

    pub fn delete(&self, id: &str) -> Saving {
        self.write(|writing| {
            writing.object_store(SUMMARIES)?.delete(JsValue::from(id))?;
            writing.object_store(REPORTS)?.delete(JsValue::from(id))?;
            writing.object_store(CASES)?.delete(cases_of(id)?).map(drop)
        })
    }

    fn write(&self, requests: impl FnOnce(&Transaction) -> Result<(), idb::Error>) -> Saving {
        let writing = self.0.transaction(&STORES, TransactionMode::ReadWrite);
        Saving(writing.map_err(Refusal::from).and_then(|writing| match requests(&writing) {
            Ok(()) => Ok(writing),
            // A value that is too large ends the transaction at once, and only the next request fails.
            Err(error) => {
                Err(IdbTransaction::from(writing).error().map_or_else(|| error.into(), Refusal::from))
            }
        }))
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
pub struct Saving(Result<Transaction, Refusal>);

impl Saving {
    pub async fn done(self) -> Result<(), Refusal> {
        // Only the transaction itself knows why it was aborted.
        let writing = IdbTransaction::from(self.0?);
        match Transaction::from(writing.clone()).await {
            Ok(outcome) if outcome.is_committed() => Ok(()),
            _ => Err(writing.error().map_or_else(|| Refusal("the write was aborted".into()), Refusal::from)),
        }
    }
}

fn put(writing: &Transaction, store: &str, key: &JsValue, json: &str) -> Result<(), idb::Error> {
    writing.object_store(store)?.put(&json.into(), Some(key)).map(drop)
}

fn text(value: &JsValue) -> String {
    value.as_string().unwrap_or_default()
}

fn case_key(id: &str, index: f64) -> JsValue {
    Array::of2(&id.into(), &index.into()).into()
}

fn cases_of(id: &str) -> Result<KeyRange, idb::Error> {
    KeyRange::bound(&case_key(id, 0.0), &case_key(id, f64::INFINITY), None, None)
}
