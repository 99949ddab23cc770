//! Saved runs.

use idb::{KeyRange, TransactionMode};
use js_sys::Array;
use tensormark_report::{Changes, LiveReport, Report};
use tensormark_suite::Problem;
use wasm_bindgen::JsValue;

use super::{Saving, Store, StoreError, put, text};
use crate::history::{Summary, json};

/// By run id.
const SUMMARIES: &str = "summaries";
/// By run id.
const REPORTS: &str = "reports";
/// By `[run id, place]`: the rows that changed after the report was last saved whole.
const CASES: &str = "cases";
pub(super) const STORES: [&str; 3] = [SUMMARIES, REPORTS, CASES];

impl Store {
    /// Newest first. A summary that is out of date or unreadable is made again from its report,
    /// unless the run is one of those that are still `live`.
    pub async fn runs(&self, live: &[String]) -> Result<Vec<Summary>, StoreError> {
        let reading = self.0.transaction(&[SUMMARIES], TransactionMode::ReadOnly)?;
        let keys = reading.object_store(SUMMARIES)?.get_all_keys(None, None)?.await?;
        let values = reading.object_store(SUMMARIES)?.get_all(None, None)?.await?;
        let mut summaries = Vec::new();
        for (key, value) in keys.iter().zip(&values) {
            let summary = Summary::read(text(key), &text(value));
            match summary.is_current() || live.contains(&summary.id) {
                true => summaries.push(summary),
                false => summaries.extend(self.summarize(&summary.id).await?),
            }
        }
        summaries.sort_by(|a, b| b.started_at.cmp(&a.started_at));
        Ok(summaries)
    }

    async fn summarize(&self, id: &str) -> Result<Option<Summary>, StoreError> {
        let Some((stored, report)) = self.run(id).await? else { return Ok(None) };
        Ok(Some(match report {
            Ok(report) => {
                let summary = Summary::of(&report.abandon(), stored.id, stored.name);
                // If this fails, the next listing only does the work again.
                let keep_name = |stored: Summary| Summary { name: stored.name, ..summary.clone() };
                self.change_summary(id, keep_name).await.ok();
                summary
            }
            Err(problem) => Summary { answer: format!("This run cannot be read: {problem}."), ..stored },
        }))
    }

    /// None if the run has been deleted.
    pub async fn run(&self, id: &str) -> Result<Option<(Summary, Result<LiveReport, Problem>)>, StoreError> {
        let reading = self.0.transaction(&STORES, TransactionMode::ReadOnly)?;
        let summary = reading.object_store(SUMMARIES)?.get(JsValue::from(id))?.await?;
        let Some(summary) = summary else { return Ok(None) };
        let cases = reading.object_store(CASES)?;
        let keys = cases.get_all_keys(Some(cases_of(id)?.into()), None)?.await?;
        let values = cases.get_all(Some(cases_of(id)?.into()), None)?.await?;
        let snapshot = reading.object_store(REPORTS)?.get(JsValue::from(id))?.await?.unwrap_or_default();
        let index = |key: &JsValue| Array::from(key).get(1).as_f64().unwrap_or(0.0) as usize;
        let parts = keys.iter().map(index).zip(values.iter().map(text)).collect();
        let report = LiveReport::restore(&text(&snapshot), &Changes { parts });
        Ok(Some((Summary::read(id.into(), &text(&summary)), report)))
    }

    pub fn save_run(&self, summary: &Summary, report: &Report) -> Saving {
        self.write(&STORES, |writing| {
            put(writing, SUMMARIES, &summary.id.as_str().into(), &json(summary))?;
            put(writing, REPORTS, &summary.id.as_str().into(), &json(report))?;
            writing.object_store(CASES)?.delete(cases_of(&summary.id)?).map(drop)
        })
    }

    pub fn save_rows(&self, id: &str, changes: &Changes) -> Saving {
        self.write(&[CASES], |writing| {
            changes
                .parts
                .iter()
                .try_for_each(|(place, json)| put(writing, CASES, &case_key(id, *place as f64), json))
        })
    }

    pub async fn rename_run(&self, id: &str, name: String) -> Result<(), StoreError> {
        self.change_summary(id, |stored| Summary { name, ..stored }).await
    }

    /// A run that was deleted, or never saved, stays out of the history.
    async fn change_summary(
        &self,
        id: &str,
        change: impl FnOnce(Summary) -> Summary,
    ) -> Result<(), StoreError> {
        let writing = self.begin(&[SUMMARIES])?;
        let Some(stored) = writing.object_store(SUMMARIES)?.get(JsValue::from(id))?.await? else {
            return Ok(());
        };
        let changed = change(Summary::read(id.into(), &text(&stored)));
        let requested = put(&writing, SUMMARIES, &id.into(), &json(&changed));
        Saving::after(writing, requested).done().await
    }

    pub fn delete_run(&self, id: &str) -> Saving {
        self.write(&STORES, |writing| {
            writing.object_store(SUMMARIES)?.delete(JsValue::from(id))?;
            writing.object_store(REPORTS)?.delete(JsValue::from(id))?;
            writing.object_store(CASES)?.delete(cases_of(id)?).map(drop)
        })
    }
}

fn case_key(id: &str, index: f64) -> JsValue {
    Array::of2(&id.into(), &index.into()).into()
}

fn cases_of(id: &str) -> Result<KeyRange, idb::Error> {
    KeyRange::bound(&case_key(id, 0.0), &case_key(id, f64::INFINITY), None, None)
}
