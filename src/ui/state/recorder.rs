//! Showing and saving a run as it goes.

use leptos::prelude::*;
use tensormark_report::{Changes, Report, Status};
use tensormark_run::{Pause, Progress};
use tensormark_view::words;

use super::{App, Job};
use crate::browser::store::Store;
use crate::history::{Summary, Throttle};

/// A redraw copies the whole report, so it waits until one row in this many has changed.
const ROWS_PER_CHANGE: usize = 20;

pub(super) struct Recorder {
    app: App,
    store: Option<Store>,
    id: String,
    name: String,
    is_shown: bool,
    /// It adds to a finished run, which stays saved as it was until the end.
    continues: bool,
    drawn_warnings: usize,
    drawing: Throttle,
    saving: Throttle,
}

impl Recorder {
    pub fn new(app: App, store: Option<Store>, id: String, name: String, rows: usize) -> Self {
        let (drawing, saving) = (Throttle::every(rows / ROWS_PER_CHANGE), Throttle::every(rows));
        Self { app, store, id, name, is_shown: false, continues: false, drawn_warnings: 0, drawing, saving }
    }

    /// Of the run that is shown.
    pub fn continuing(self) -> Self {
        Self { is_shown: true, continues: true, ..self }
    }

    pub fn update(&mut self, report: &Report, progress: &Progress) {
        let trials = report.stability.iter().filter(|trial| trial.status != Status::Waiting).count();
        let status = match progress.pause {
            Some(pause) => pause.explanation().into(),
            None if trials < report.stability.len() || report.cases.is_empty() => {
                format!("{} done", words::counted(trials, "stability run"))
            }
            None => {
                let cases = words::counted(report.cases.len(), "case");
                words::with_time_left(
                    format!("{} of {cases} done", progress.finished_cases),
                    progress.seconds_left,
                )
            }
        };
        // Such times would spoil those that the run has.
        let offers_to_measure = progress.pause == Some(Pause::Unoptimized) && !self.continues;
        self.app.job.set(Some(Job { status, share: progress.share, offers_to_measure }));

        let changed = progress.changed.len() + progress.changed_trials.len();
        if !self.continues {
            self.save_progress(report, progress, changed);
        }
        if self.drawing.is_due(changed) || report.warnings.len() != self.drawn_warnings {
            self.draw(report.clone());
        }
    }

    pub fn finish(mut self, report: Report) {
        self.save(&report);
        self.draw(report);
    }

    fn save_progress(&mut self, report: &Report, progress: &Progress, changed: usize) {
        if self.saving.is_due(changed) {
            self.save(report);
        } else if let Some(store) = &self.store {
            let changes = Changes::of(report, &progress.changed, &progress.changed_trials);
            self.app.watch(store.save_rows(&self.id, &changes));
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
        self.drawn_warnings = latest.warnings.len();
        match std::mem::replace(&mut self.is_shown, true) {
            true => self.app.update_shown_run(self.summary(&latest), latest),
            false => self.app.show_run(self.summary(&latest), latest),
        }
    }
}
