//! Starting and cancelling a run.

use futures_channel::oneshot;
use leptos::prelude::*;
use tensormark_report::Report;
use tensormark_run::{Goal, IfUnoptimized, pursue};
use tensormark_suite::{Format, Plan, Suite};
use wasm_bindgen_futures::spawn_local;

use super::recorder::Recorder;
use super::saved::RUN_LOCK;
use super::{App, RunPlace, new_id};
use crate::browser::BrowserHost;
use crate::browser::lock::Lock;
use crate::browser::store::Store;
use crate::drafts::UNTITLED;

/// Work that has the workers. There is one at a time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub status: String,
    /// From 0 to 1.
    pub share: f64,
    /// It is paused because the browser does not optimize.
    pub offers_to_measure: bool,
}

impl App {
    /// Resolves on Cancel. None if another job has the workers.
    pub(super) fn begin_job(self) -> Option<impl Future<Output = ()>> {
        if self.is_busy.get_untracked() {
            return None;
        }
        let (sender, cancelled) = oneshot::channel::<()>();
        self.cancel.set_value(Some(sender));
        self.notices.dismiss();
        self.report_progress("Starting".into(), 0.0);
        Some(async { cancelled.await.unwrap_or_default() })
    }

    pub(super) fn report_progress(self, status: String, share: f64) {
        self.job.set(Some(Job { status, share, offers_to_measure: false }));
    }

    pub fn cancel(self) {
        self.cancel.set_value(None);
    }

    /// For the rest of this run.
    pub fn measure_unoptimized(self) {
        self.if_unoptimized.read_value().set(IfUnoptimized::Measure);
    }

    pub(super) fn end_job(self) {
        self.job.set(None);
    }

    pub fn can_run_draft(self) -> bool {
        let is_ready = |plan| self.missing_modules(plan).is_empty();
        !self.is_busy.get() && self.editing.draft.read().plan().is_some_and(is_ready)
    }

    pub fn run_draft(self, goal: Goal) {
        let plan = untrack(|| self.editing.draft.read().plan().filter(|_| self.can_run_draft()).cloned());
        if let Some(plan) = plan {
            let draft = self.editing.drafts.open.get_untracked();
            let name = draft.given_name.or(plan.suite.name.clone()).unwrap_or(UNTITLED.into());
            self.start(goal, plan, name);
        }
    }

    /// A check is repeated as a check.
    pub fn repeat(self, report: &Report, name: String) {
        self.run_suite(if report.answers_only { Goal::Check } else { Goal::Measure }, &report.suite, name);
    }

    /// A suite that cannot run as it stands goes to the editor, which shows why.
    pub(super) fn run_suite(self, goal: Goal, suite: &Suite, name: String) {
        match suite.plan() {
            Ok(plan) if untrack(|| self.missing_modules(&plan)).is_empty() => self.start(goal, plan, name),
            _ => {
                let source = "the run's suite, which cannot run as it stands";
                self.open_suite(suite.to_text(Format::Toml), &name, source)
            }
        }
    }

    fn start(self, goal: Goal, plan: Plan, name: String) {
        let Some(cancel) = self.begin_job() else { return };
        spawn_local(async move {
            let id = new_id();
            self.live_runs.write().insert(id.clone(), RunPlace::ThisTab);
            let _lock = Lock::request(&format!("{RUN_LOCK}{id}")).await;
            let store = Store::open().await.inspect_err(|why| self.unsaved(why)).ok();
            let host = BrowserHost::open(self.modules.get_untracked()).await;
            self.if_unoptimized.set_value(host.if_unoptimized.clone());
            let mut recorder = Recorder::new(
                self,
                store,
                id.clone(),
                name,
                plan.cases.len() + tensormark_run::trial_count(&plan),
            );
            let report =
                pursue(goal, &plan, &host, cancel, |report, progress| recorder.update(report, progress))
                    .await;
            drop(host);
            recorder.finish(report);
            self.live_runs.write().remove(&id);
            self.end_job();
            self.list_runs();
        });
    }
}
