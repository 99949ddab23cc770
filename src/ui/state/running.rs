//! Starting and cancelling a run, and showing and saving it as it goes.

use futures_channel::oneshot;
use leptos::prelude::*;
use tensormark_report::{Changes, Report, Status};
use tensormark_run::{IfUnoptimized, Pause, Progress};
use tensormark_suite::{Format, Plan, Suite};
use tensormark_view::words;
use wasm_bindgen_futures::spawn_local;

use super::saved::RUN_LOCK;
use super::{App, RunPlace, new_id};
use crate::browser::BrowserHost;
use crate::browser::lock::Lock;
use crate::browser::store::Store;
use crate::drafts::UNTITLED;
use crate::history::{Summary, Throttle};

/// A redraw copies the whole report, so it waits until one row in this many has changed.
const ROWS_PER_CHANGE: usize = 20;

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

    pub fn run_draft(self) {
        let plan = untrack(|| self.editing.draft.read().plan().filter(|_| self.can_run_draft()).cloned());
        if let Some(plan) = plan {
            let draft = self.editing.drafts.open.get_untracked();
            let name = draft.given_name.or(plan.suite.name.clone()).unwrap_or(UNTITLED.into());
            self.start(plan, name);
        }
    }

    /// A suite that cannot run as it stands goes to the editor, which shows why.
    pub fn run_suite(self, suite: &Suite, name: String) {
        match suite.plan() {
            Ok(plan) if untrack(|| self.missing_modules(&plan)).is_empty() => self.start(plan, name),
            _ => {
                let source = "the run's suite, which cannot run as it stands";
                self.open_suite(suite.to_text(Format::Toml), &name, source)
            }
        }
    }

    fn start(self, plan: Plan, name: String) {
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
            let report = tensormark_run::run(&plan, &host, cancel, |report, progress| {
                recorder.update(report, progress)
            })
            .await;
            drop(host);
            recorder.save(&report);
            recorder.draw(report);
            self.live_runs.write().remove(&id);
            self.end_job();
            self.list_runs();
        });
    }
}

struct Recorder {
    app: App,
    store: Option<Store>,
    id: String,
    name: String,
    is_shown: bool,
    drawing: Throttle,
    saving: Throttle,
}

impl Recorder {
    fn new(app: App, store: Option<Store>, id: String, name: String, rows: usize) -> Self {
        let (drawing, saving) = (Throttle::every(rows / ROWS_PER_CHANGE), Throttle::every(rows));
        Self { app, store, id, name, is_shown: false, drawing, saving }
    }

    fn update(&mut self, report: &Report, progress: &Progress) {
        let trials = report.stability.iter().filter(|trial| trial.status != Status::Waiting).count();
        let status = match progress.pause {
            Some(pause) => pause.explanation().into(),
            None if trials > 0 || report.cases.is_empty() => {
                format!("{} done", words::counted(trials, "stability run"))
            }
            None => {
                format!("{} of {} done", progress.finished_cases, words::counted(report.cases.len(), "case"))
            }
        };
        let offers_to_measure = progress.pause == Some(Pause::Unoptimized);
        self.app.job.set(Some(Job { status, share: progress.share, offers_to_measure }));

        let changed = progress.changed.len() + progress.changed_trials.len();
        if self.saving.is_due(changed) {
            self.save(report);
        } else if let Some(store) = &self.store {
            let changes = Changes::of(report, &progress.changed, &progress.changed_trials);
            self.app.watch(store.save_rows(&self.id, &changes));
        }
        if self.drawing.is_due(changed) {
            self.draw(report.clone());
        }
    }

    fn summary(&self, report: &Report) -> Summary {
        Summary::of(report, self.id.clone(), self.name.clone())
    }

    fn save(&self, report: &Report) {
        if let Some(store) = &self.store {
            self.app.watch(store.save_run(&self.summary(report), report));
        }
    }

    fn draw(&mut self, latest: Report) {
        match std::mem::replace(&mut self.is_shown, true) {
            true => self.app.update_shown_run(self.summary(&latest), latest),
            false => self.app.show_run(self.summary(&latest), latest),
        }
    }
}
