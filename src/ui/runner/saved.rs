//! The history: listing, reopening, naming, comparing and deleting runs.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use tensormark_report::Report;
use tensormark_view::export::Export;

use super::{Runner, Shown};
use crate::browser::files::download;
use crate::browser::store::{Refusal, Saving, Store};
use crate::history::Summary;
use crate::ui::messages::{Event, Notice};

impl Runner {
    pub(super) fn show_run(self, summary: Summary, report: Report) {
        self.show(Shown::Run {
            summary: ArcRwSignal::new(summary),
            report: ArcRwSignal::new(Arc::new(report)),
        });
    }

    pub(super) fn list_runs(self) {
        self.with_store(async move |store| {
            self.history.set(store.list().await?);
            Ok(())
        });
    }

    pub fn reopen(self, id: String) {
        self.with_store(async move |store| {
            let Some(listed) = store.list().await?.into_iter().find(|summary| summary.id == id) else {
                return Ok(());
            };
            let report = store.load(&id).await?;
            self.show_run(Summary::of(&report, id, listed.name), report);
            Ok(())
        });
    }

    pub fn rerun(self, summary: Summary) {
        self.with_store(async move |store| {
            self.run_suite(&store.load(&summary.id).await?.suite, summary.name);
            Ok(())
        });
    }

    pub fn compare(self, [a, b]: [Summary; 2]) {
        self.with_store(async move |store| {
            let (first, second) = (store.load(&a.id).await?, store.load(&b.id).await?);
            let [a, b] = match a.name == b.name {
                true => [format!("{} (earlier)", a.name), format!("{} (later)", b.name)],
                false => [a.name, b.name],
            };
            self.show(Shown::SideBySide([(a, Arc::new(first)), (b, Arc::new(second))]));
            Ok(())
        });
    }

    pub fn rename(self, summary: Summary) {
        self.with_store(async move |store| {
            // A run that could not be saved must not appear in the history.
            let is_saved = store.list().await?.iter().any(|listed| listed.id == summary.id);
            if is_saved { store.rename(&summary).done().await } else { Ok(()) }
        });
    }

    pub fn delete(self, id: String) {
        self.with_store(async move |store| {
            store.delete(&id).done().await?;
            self.history.write().retain(|summary| summary.id != id);
            if matches!(self.shown.get_untracked(), Shown::Run { summary, .. } if summary.read_untracked().id == id) {
                self.shown.set(Shown::Nothing);
                self.tell(Event::HasResults(false));
            }
            Ok(())
        });
    }

    /// Shows a report from a file, and adds it to the history so that it can be compared.
    pub(super) async fn adopt(self, report: Report, name: String) {
        let summary = Summary::of(&report, new_id(), name);
        match Store::open().await {
            Ok(store) => self.watch(store.save(&summary, &report)),
            Err(refusal) => self.unsaved(&refusal),
        }
        self.show_run(summary, report);
    }

    /// Downloads the run that is shown.
    pub fn export(self, export: Export) {
        if let Shown::Run { summary, report } = self.shown.get_untracked() {
            let name = format!("{}.{}", summary.read_untracked().file_stem(), export.extension());
            download(&name, export.media_type(), &export.write(&report.read_untracked()));
        }
    }

    pub(super) fn watch(self, write: Saving) {
        spawn_local(async move { write.done().await.unwrap_or_else(|refusal| self.unsaved(&refusal)) });
    }

    pub(super) fn unsaved(self, Refusal(why): &Refusal) {
        let message = format!("This browser did not save the run ({why}). Download the report to keep it.");
        self.tell(Event::Notice(Some(Notice::Unsaved(message))));
    }

    fn with_store(self, work: impl AsyncFnOnce(Store) -> Result<(), Refusal> + 'static) {
        spawn_local(async move {
            let outcome = async { work(Store::open().await?).await }.await;
            if let Err(Refusal(why)) = outcome {
                self.tell(Event::StoreRefused(why));
            }
        });
    }
}

pub(super) fn new_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e15) as u64)
}
