//! The history: listing, reopening, naming, comparing and deleting runs.

use std::sync::Arc;

use leptos::prelude::*;
use tensormark_report::Report;
use tensormark_view::export::Export;
use wasm_bindgen_futures::spawn_local;

use super::{App, Notice, ResultsContent, new_id};
use crate::browser::files::download;
use crate::browser::lock;
use crate::browser::store::{Saving, Store, StoreError};
use crate::history::Summary;

/// With its id, the name of the lock that a run holds until it has been saved for the last time.
pub(super) const RUN_LOCK: &str = "tensormark run ";

/// Where a run is going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunPlace {
    ThisTab,
    OtherTab,
}

impl RunPlace {
    pub fn description(self) -> &'static str {
        match self {
            Self::ThisTab => "running",
            Self::OtherTab => "running in another tab",
        }
    }
}

impl App {
    /// None once the run has ended, however it did.
    pub fn place_of_run(self, id: &str) -> Option<RunPlace> {
        self.live_runs.read().get(id).copied()
    }

    pub(super) fn shown_run_id(self) -> Option<String> {
        match &*self.results.read_untracked() {
            ResultsContent::Run { summary, .. } => Some(summary.read_untracked().id.clone()),
            _ => None,
        }
    }

    pub(super) fn show_run(self, summary: Summary, report: Report) {
        let (summary, report) = (ArcRwSignal::new(summary), ArcRwSignal::new(Arc::new(report)));
        self.show(ResultsContent::Run { summary, report });
    }

    /// Keeps the reader's place in it. Does nothing if another run is shown.
    pub(super) fn update_shown_run(self, latest_summary: Summary, latest: Report) {
        if let ResultsContent::Run { summary, report } = self.results.get_untracked()
            && summary.read_untracked().id == latest_summary.id
        {
            summary.set(latest_summary);
            report.set(Arc::new(latest));
        }
    }

    pub(super) fn list_runs(self) {
        self.with_store(async move |store| {
            self.history.set(Some(store.runs(&self.find_live_runs().await).await?));
            Ok(())
        });
    }

    /// Their ids. Another tab's run is read again only when it ends, since work here would disturb its timing.
    async fn find_live_runs(self) -> Vec<String> {
        for name in lock::held().await {
            let Some(id) = name.strip_prefix(RUN_LOCK).map(str::to_owned) else { continue };
            if !self.live_runs.read_untracked().contains_key(&id) {
                self.live_runs.write().insert(id.clone(), RunPlace::OtherTab);
                spawn_local(async move {
                    lock::released(&name).await;
                    self.catch_up_with(id);
                });
            }
        }
        self.live_runs.read_untracked().keys().cloned().collect()
    }

    fn catch_up_with(self, id: String) {
        self.live_runs.write().remove(&id);
        self.with_store(async move |store| {
            if self.shown_run_id().as_ref() == Some(&id)
                && let Some((summary, report)) = self.load(&store, &id).await?
            {
                self.update_shown_run(summary, report);
            }
            self.list_runs();
            Ok(())
        });
    }

    /// None, with a notice, if the run is gone or damaged.
    async fn load(self, store: &Store, id: &str) -> Result<Option<(Summary, Report)>, StoreError> {
        match store.run(id).await? {
            Some((stored, Ok(saved))) => {
                let is_live = self.live_runs.read_untracked().contains_key(id);
                let report = if is_live { Report::clone(&saved) } else { saved.abandon() };
                return Ok(Some((Summary::of(&report, stored.id, stored.name), report)));
            }
            Some((_, Err(problem))) => self.notices.fail(format!("That run cannot be read: {problem}.")),
            None => self.notices.fail("That run is no longer saved in this browser.".into()),
        }
        self.list_runs();
        Ok(None)
    }

    pub fn reopen(self, id: String) {
        self.with_store(async move |store| {
            self.find_live_runs().await;
            if let Some((summary, report)) = self.load(&store, &id).await? {
                self.show_run(summary, report);
            }
            Ok(())
        });
    }

    pub fn rerun(self, id: String) {
        self.with_store(async move |store| {
            if let Some((summary, report)) = self.load(&store, &id).await? {
                self.repeat(&report, summary.name);
            }
            Ok(())
        });
    }

    pub fn compare(self, [a, b]: [String; 2]) {
        self.with_store(async move |store| {
            let Some((a, first)) = self.load(&store, &a).await? else { return Ok(()) };
            let Some((b, second)) = self.load(&store, &b).await? else { return Ok(()) };
            let [a, b] = match a.name == b.name {
                true => [format!("{} (earlier)", a.name), format!("{} (later)", b.name)],
                false => [a.name, b.name],
            };
            self.show(ResultsContent::SideBySide([(a, Arc::new(first)), (b, Arc::new(second))]));
            Ok(())
        });
    }

    pub fn rename_run(self, id: String, name: String) {
        self.with_store(async move |store| store.rename_run(&id, name).await);
    }

    pub fn delete_run(self, id: String) {
        self.with_store(async move |store| {
            store.delete_run(&id).done().await?;
            self.history.write().iter_mut().for_each(|runs| runs.retain(|summary| summary.id != id));
            if self.shown_run_id() == Some(id) {
                self.results.set(ResultsContent::Nothing);
            }
            Ok(())
        });
    }

    /// Shows a report from a file, and adds it to the history so that it can be compared.
    pub(super) async fn adopt(self, report: Report, name: String) {
        let summary = Summary::of(&report, new_id(), name);
        match Store::open().await {
            Ok(store) => self.watch(store.save_run(&summary, &report)),
            Err(why) => self.unsaved(&why),
        }
        self.show_run(summary, report);
    }

    /// Downloads the run that is shown.
    pub fn export(self, export: Export) {
        if let ResultsContent::Run { summary, report } = self.results.get_untracked() {
            let name = format!("{}.{}", summary.read_untracked().file_stem(), export.extension());
            download(&name, export.media_type(), &export.write(&report.read_untracked()));
        }
    }

    pub(super) fn watch(self, write: Saving) {
        spawn_local(async move { write.done().await.unwrap_or_else(|why| self.unsaved(&why)) });
    }

    pub(super) fn unsaved(self, why: &StoreError) {
        let message = format!("This browser did not save the run ({why}). Download the report to keep it.");
        self.notices.show(Notice::Unsaved(message));
    }

    fn with_store(self, work: impl AsyncFnOnce(Store) -> Result<(), StoreError> + 'static) {
        spawn_local(async move {
            let Err(why) = async { work(Store::open().await?).await }.await else { return };
            self.history.write().get_or_insert_default();
            // The offer to download matters more than a second report of the same failure.
            if !matches!(untrack(|| self.notices.current()), Some(Notice::Unsaved(_))) {
                self.notices.fail(format!("Saved runs are not available in this browser ({why})."));
            }
        });
    }
}
