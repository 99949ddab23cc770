//! The page's state, and all that changes it. Components only draw it and call these methods.

mod continuing;
mod drafts;
mod editing;
mod links;
mod notice;
mod opening;
mod recorder;
mod running;
mod saved;
mod tools;

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use futures_channel::oneshot;
use leptos::prelude::*;
use tensormark_hunt::HuntReport;
use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::{ReplicatedComparison, Report};
use tensormark_run::IfUnoptimized;

use super::widgets::focus;
use crate::browser::preference::Preference;
use crate::history::Summary;
pub use editing::Editing;
pub use notice::{Notice, Notices};
pub use running::Job;
pub use saved::RunPlace;
pub use tools::Unsized;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Suite,
    Results,
    History,
    Tools,
}

/// What the Results tab holds.
#[derive(Clone, Default)]
pub enum ResultsContent {
    #[default]
    Nothing,
    Run {
        summary: ArcRwSignal<Summary>,
        report: ArcRwSignal<Arc<Report>>,
    },
    SideBySide([(String, Arc<Report>); 2]),
    Comparison(String, Arc<ReplicatedComparison>),
}

#[derive(Clone, Copy)]
pub struct App {
    pub tab: RwSignal<Tab>,
    pub notices: Notices,
    pub editing: Editing,
    /// The builds that the user has picked in this tab, by the suite's name for them. Never saved.
    modules: RwSignal<HashMap<String, ModuleFile>>,

    pub job: RwSignal<Option<Job>>,
    pub is_busy: Memo<bool>,
    /// Dropping it cancels the job.
    cancel: StoredValue<Option<oneshot::Sender<()>>>,
    /// Shared with the host of the run in progress.
    if_unoptimized: StoredValue<Rc<Cell<IfUnoptimized>>, LocalStorage>,
    /// The runs that are going on, by id.
    live_runs: RwSignal<HashMap<String, RunPlace>>,

    pub results: RwSignal<ResultsContent>,
    /// None until it has been read.
    pub history: RwSignal<Option<Vec<Summary>>>,
    pub hunted: RwSignal<Option<HuntReport>>,
    pub unsized_model: RwSignal<Option<Unsized>, LocalStorage>,
}

impl App {
    /// As the user left it, then with the address's suite if it has one.
    pub async fn restored() -> Self {
        let (notices, job) = (Notices::default(), RwSignal::new(None));
        let app = Self {
            tab: RwSignal::new(Tab::Suite),
            notices,
            editing: Editing::restored(notices).await,
            modules: RwSignal::default(),
            job,
            is_busy: Memo::new(move |_| job.read().is_some()),
            cancel: StoredValue::new(None),
            if_unoptimized: StoredValue::new_local(Rc::default()),
            live_runs: RwSignal::default(),
            results: RwSignal::default(),
            history: RwSignal::new(None),
            hunted: RwSignal::new(None),
            unsized_model: RwSignal::new_local(None),
        };
        if !app.open_link()
            && let Some(id) = Preference::ShownRun.get().filter(|id| !id.is_empty())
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
        let shown_run = self.shown_run_id().filter(|_| tab == Tab::Results);
        Preference::ShownRun.set(&shown_run.unwrap_or_default());
        if tab == Tab::History {
            self.list_runs();
        }
    }

    /// Catches up with what other tabs have saved.
    pub fn refresh(self) {
        match self.tab.get_untracked() {
            _ if self.is_busy.get_untracked() => {}
            Tab::Suite => self.editing.drafts.refresh_soon(),
            Tab::History => self.list_runs(),
            Tab::Results | Tab::Tools => {}
        }
    }

    /// Also takes the keyboard there, since the control that led there is about to go.
    fn go_to(self, tab: Tab) {
        self.select(tab);
        focus("main");
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    fn show(self, content: ResultsContent) {
        self.results.set(content);
        self.go_to(Tab::Results);
    }

    /// Opens it as a new draft. `source` completes "Opened …", and `title` names a suite that has no name.
    pub fn open_suite(self, text: String, title: &str, source: &str) {
        let previous = self.editing.drafts.open.read_untracked().id.clone();
        self.editing.open_new(text, title);
        self.notices.show(Notice::Opened { message: format!("Opened {source}."), previous });
        self.show_draft();
    }

    pub fn open_draft(self, id: String) {
        wasm_bindgen_futures::spawn_local(async move {
            self.editing.open_saved(&id).await;
            self.show_draft();
        });
    }

    fn show_draft(self) {
        if self.tab.get_untracked() != Tab::Suite {
            self.go_to(Tab::Suite);
        }
    }
}

/// Unlike any other of this browser.
fn new_id() -> String {
    format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e15) as u64)
}
