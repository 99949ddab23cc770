//! The state of the shell and the editor, and all that changes it. Components only draw it and call these methods.

mod delegating;
mod editing;
mod links;

pub use editing::Editing;
use js_sys::Promise;
use leptos::prelude::*;

use super::messages::{Job, Notice, Request, Tab};
use super::widgets::focus;
use crate::browser::memory::Memory;

pub const UNTITLED: &str = "Untitled suite";

#[derive(Clone, Copy)]
pub struct App {
    pub editing: Editing,
    pub tab: RwSignal<Tab>,
    pub notice: RwSignal<Option<Notice>>,
    pub job: RwSignal<Option<Job>>,
    pub is_busy: Memo<bool>,
    pub has_runner: RwSignal<bool>,
    pub has_results: RwSignal<bool>,
    /// The nodes that the draft lacks, while it is a model that was just imported.
    pub left_out: RwSignal<Vec<String>>,
    /// The suite's names for the builds that the runner holds.
    picked: RwSignal<Vec<String>>,
    /// Resolves to the function that takes requests. None until the runner is needed.
    runner: StoredValue<Option<Promise>, LocalStorage>,
}

impl App {
    /// As the user left it, then with the address's suite if it has one.
    pub fn restored() -> Self {
        let (notice, job) = (RwSignal::new(None), RwSignal::new(None));
        let app = Self {
            editing: Editing::restored(notice),
            tab: RwSignal::new(Tab::Suite),
            notice,
            job,
            is_busy: Memo::new(move |_| job.read().is_some()),
            has_runner: RwSignal::new(false),
            has_results: RwSignal::new(false),
            left_out: RwSignal::default(),
            picked: RwSignal::default(),
            runner: StoredValue::new_local(None),
        };
        if !app.open_link()
            && let Some(id) = Memory::ShownRun.recall().filter(|id| !id.is_empty())
        {
            app.ask(Request::Reopen(id));
        }
        app
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn select(self, tab: Tab) {
        self.tab.set(tab);
        if tab != Tab::Suite || self.runner.read_value().is_some() {
            self.ask(Request::Select(tab));
        }
    }

    /// Also takes the keyboard there, since the control that led there is about to go.
    pub fn go_to(self, tab: Tab) {
        self.select(tab);
        focus("main");
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    pub fn open_suite(self, text: String, source: &str) {
        self.editing.replace(text, source);
        self.left_out.set(Vec::new());
        if self.tab.get_untracked() != Tab::Suite {
            self.go_to(Tab::Suite);
        }
    }

    pub fn fail(self, message: String) {
        self.notice.set(Some(Notice::Failure(message)));
    }

    pub fn inform(self, message: &str) {
        self.notice.set(Some(Notice::Info(message.into())));
    }
}
