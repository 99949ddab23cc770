//! Starting and cancelling a run, and showing and saving it as it goes.

use std::sync::Arc;

use futures_channel::oneshot;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tensormark_report::{Changes, Report, Status};
use tensormark_run::Progress;
use tensormark_suite::{Format, Plan, Suite};
use tensormark_view::words;

use super::saved::new_id;
use super::{Runner, Shown};
use crate::browser::BrowserHost;
use crate::browser::store::Store;
use crate::history::{Summary, Throttle};
use crate::ui::messages::{Event, Job};
use crate::ui::state::UNTITLED;

/// A redraw copies the whole report, so it waits until one row in this many has changed.
const ROWS_PER_CHANGE: usize = 20;

impl Runner {
    /// Resolves on Cancel. None if another job has the workers.
    pub(super) fn begin_job(self) -> Option<impl Future<Output = ()>> {
        if self.is_busy.get_untracked() {
            return None;
        }
        let (sender, cancelled) = oneshot::channel::<()>();
        self.cancel.set_value(Some(sender));
        self.tell(Event::Notice(None));
        self.is_busy.set(true);
        self.tell(Event::Job(Some(Job::starting())));
        Some(async { cancelled.await.unwrap_or_default() })
    }

    pub(super) fn report_progress(self, status: String, share: f64) {
        self.tell(Event::Job(Some(Job { status, share })));
    }

    pub(super) fn end_job(self) {
        self.is_busy.set(false);
        self.tell(Event::Job(None));
    }

    pub(super) fn run_text(self, text: &str) {
        let plan = Plan::parse(text, Format::of_text(text)).expect("the editor has validated this text");
        let name = plan.suite.name.clone().unwrap_or_else(|| UNTITLED.into());
        self.start(plan, name);
    }

    /// A suite that cannot run as it stands goes to the editor, which shows why.
    pub fn run_suite(self, suite: &Suite, name: String) {
        match suite.plan() {
            Ok(plan) if self.has_modules_of(&plan) => self.start(plan, name),
            _ => {
                self.open_suite(suite.to_text(Format::Toml), "the run's suite, which cannot run as it stands")
            }
        }
    }

    fn has_modules_of(self, plan: &Plan) -> bool {
        let modules = self.modules.read_value();
        plan.contenders.iter().flat_map(|contender| &contender.module).all(|name| modules.contains_key(name))
    }

    fn start(self, plan: Plan, name: String) {
        let Some(cancel) = self.begin_job() else { return };
        spawn_local(async move {
            let store = Store::open().await.inspect_err(|refusal| self.unsaved(refusal)).ok();
            let host = BrowserHost::open(self.modules.get_value()).await;
            let mut recorder =
                Recorder::new(self, store, name, plan.cases.len() + tensormark_run::trial_count(&plan));
            let report = tensormark_run::run(&plan, &host, cancel, |report, progress| {
                recorder.update(report, progress)
            })
            .await;
            drop(host);
            recorder.save(&report);
            recorder.draw(report);
            self.end_job();
            self.list_runs();
        });
    }
}

struct Recorder {
    runner: Runner,
    store: Option<Store>,
    id: String,
    name: String,
    is_shown: bool,
    drawing: Throttle,
    saving: Throttle,
}

impl Recorder {
    fn new(runner: Runner, store: Option<Store>, name: String, rows: usize) -> Self {
        let (drawing, saving) = (Throttle::every(rows / ROWS_PER_CHANGE), Throttle::every(rows));
        Self { runner, store, id: new_id(), name, is_shown: false, drawing, saving }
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
        self.runner.report_progress(status, progress.share);

        let changed = progress.changed.len() + progress.changed_trials.len();
        if self.saving.is_due(changed) {
            self.save(report);
        } else if let Some(store) = &self.store {
            self.runner.watch(
                store.save_rows(&self.id, &Changes::of(report, &progress.changed, &progress.changed_trials)),
            );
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
            self.runner.watch(store.save(&self.summary(report), report));
        }
    }

    fn draw(&mut self, latest: Report) {
        match self.runner.shown.get_untracked() {
            Shown::Run { summary, report } if self.is_shown => {
                summary.set(self.summary(&latest));
                report.set(Arc::new(latest));
            }
            _ => self.runner.show_run(self.summary(&latest), latest),
        }
        self.is_shown = true;
    }
}
