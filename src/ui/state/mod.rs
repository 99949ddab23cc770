//! The page's state, and all that changes it. Components only draw it and call these methods.

mod editing;
mod opening;
mod running;
mod saved;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;

use futures_channel::oneshot;
use leptos::prelude::*;

use super::widgets::focus;
use crate::browser::memory::Memory;
use crate::history::Summary;
use crate::hunt::HuntReport;
use crate::report::{ReplicatedComparison, Report};
use crate::worker::module_file::ModuleFile;
pub use editing::Editing;
pub use tools::Unsized;

pub const UNTITLED: &str = "Untitled suite";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Suite,
    Results,
    History,
    Tools,
}

/// What the Results tab holds.
#[derive(Clone)]
pub enum Shown {
    Nothing,
    Run { summary: ArcRwSignal<Summary>, report: ArcRwSignal<Arc<Report>> },
    SideBySide([(String, Arc<Report>); 2]),
    Comparison(String, Arc<ReplicatedComparison>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Info(String),
    /// Offers to undo.
    Replaced(String),
    Failure(String),
    /// Offers the download.
    Unsaved(String),
}

/// Work that has the workers. There is one at a time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Job {
    pub status: String,
    /// From 0 to 1.
    pub share: f64,
}

#[derive(Clone, Copy)]
pub struct App {
    pub editing: Editing,
    pub tab: RwSignal<Tab>,
    pub shown: RwSignal<Shown>,
    pub notice: RwSignal<Option<Notice>>,
    pub job: RwSignal<Option<Job>>,
    pub is_busy: Memo<bool>,
    pub history: RwSignal<Vec<Summary>>,
    /// The builds that the user has picked in this tab, by the suite's name for them. Never saved.
    pub modules: RwSignal<HashMap<String, ModuleFile>>,
    pub hunted: RwSignal<Option<HuntReport>>,
    pub unsized_model: RwSignal<Option<Unsized>, LocalStorage>,
    /// The nodes that the draft lacks, while it is a model that was just imported.
    pub left_out: RwSignal<Vec<String>>,
    cancel: StoredValue<Option<oneshot::Sender<()>>>,
}

impl App {
    /// As the user left it, then with the address's suite if it has one.
    pub fn restored() -> Self {
        let (notice, job) = (RwSignal::new(None), RwSignal::new(None));
        let app = Self {
            editing: Editing::restored(notice),
            tab: RwSignal::new(Tab::Suite),
            shown: RwSignal::new(Shown::Nothing),
            notice,
            job,
            is_busy: Memo::new(move |_| job.read().is_some()),
            history: RwSignal::default(),
            modules: RwSignal::default(),
            hunted: RwSignal::new(None),
            unsized_model: RwSignal::new_local(None),
            left_out: RwSignal::default(),
            cancel: StoredValue::new(None),
        };
        if !app.open_link()
            && let Some(id) = Memory::ShownRun.recall().filter(|id| !id.is_empty())
        {
            app.reopen(id);
        }
        app
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn select(self, tab: Tab) {
        self.tab.set(tab);
        let shown_run = match &*self.shown.read_untracked() {
            Shown::Run { summary, .. } if tab == Tab::Results => summary.read_untracked().id.clone(),
            _ => String::new(),
        };
        Memory::ShownRun.keep(&shown_run);
        if tab == Tab::History {
            self.list_runs();
        }
    }

    /// Also takes the keyboard there, since the control that led there is about to go.
    pub fn go_to(self, tab: Tab) {
        self.select(tab);
        focus("main");
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    fn show(self, shown: Shown) {
        self.shown.set(shown);
        self.go_to(Tab::Results);
    }

    pub fn fail(self, message: String) {
        self.notice.set(Some(Notice::Failure(message)));
    }

    pub fn inform(self, message: &str) {
        self.notice.set(Some(Notice::Info(message.into())));
    }
}
