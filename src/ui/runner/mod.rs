//! The state of runs, results, the history and the tools, and all that changes it.
//!
//! Only the runner's module may reach this code: one call from the shell would link it into the page.

mod opening;
mod running;
mod saved;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;

use futures_channel::oneshot;
use js_sys::Function;
use leptos::prelude::*;
use tensormark_hunt::HuntReport;
use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::{ReplicatedComparison, Report};
use tensormark_view::export::Export;
pub use tools::Unsized;
use wasm_bindgen::JsCast;

use super::messages::{Event, Notice, Request, Tab, receiver, send};
use super::widgets::watching;
use crate::browser::memory::Memory;
use crate::history::Summary;

/// What the Results tab holds.
#[derive(Clone)]
pub enum Shown {
    Nothing,
    Run { summary: ArcRwSignal<Summary>, report: ArcRwSignal<Arc<Report>> },
    SideBySide([(String, Arc<Report>); 2]),
    Comparison(String, Arc<ReplicatedComparison>),
}

#[derive(Clone, Copy)]
pub struct Runner {
    pub shown: RwSignal<Shown>,
    pub is_busy: RwSignal<bool>,
    pub history: RwSignal<Vec<Summary>>,
    pub hunted: RwSignal<Option<HuntReport>>,
    pub unsized_model: RwSignal<Option<Unsized>, LocalStorage>,
    tab: RwSignal<Tab>,
    /// The builds that the user has picked in this tab, by the suite's name for them. Never saved.
    modules: StoredValue<HashMap<String, ModuleFile>>,
    cancel: StoredValue<Option<oneshot::Sender<()>>>,
    page: StoredValue<Function, LocalStorage>,
}

/// Adds the runner's tabs to the shell. Takes the receiver of events, and returns that of requests.
pub fn connect(page: Function) -> Function {
    let runner = Runner {
        shown: RwSignal::new(Shown::Nothing),
        is_busy: RwSignal::new(false),
        history: RwSignal::default(),
        hunted: RwSignal::new(None),
        unsized_model: RwSignal::new_local(None),
        tab: RwSignal::new(Tab::Suite),
        modules: StoredValue::default(),
        cancel: StoredValue::new(None),
        page: StoredValue::new_local(page),
    };
    let content = move |tab| match tab {
        Tab::Suite => ().into_any(),
        Tab::Results => super::shown::shown(runner),
        Tab::History => super::history::history(runner),
        Tab::Tools => super::tools::tools(runner),
    };
    let main = document().get_element_by_id("main").expect("the shell is drawn before it loads the runner");
    mount_to(main.unchecked_into(), move || watching(move || runner.tab.get(), content)).forget();
    receiver(move |request| runner.answer(request))
}

impl Runner {
    fn answer(self, request: Request) {
        match request {
            Request::Select(tab) => self.select(tab),
            Request::Run(text) => self.run_text(&text),
            Request::Cancel => self.cancel.set_value(None),
            Request::Reopen(id) => self.reopen(id),
            Request::Download => self.export(Export::Json),
            Request::OpenFile(file) => self.open_file(file),
            Request::PickModule(name, file) => self.pick_module(name, file),
        }
    }

    fn tell(self, event: Event) {
        send(&self.page.read_value(), &event);
    }

    fn select(self, tab: Tab) {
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

    fn show(self, shown: Shown) {
        self.shown.set(shown);
        self.tell(Event::HasResults(true));
        self.tell(Event::GoTo(Tab::Results));
    }

    /// `source` completes "Opened …".
    pub fn open_suite(self, text: String, source: &str) {
        self.tell(Event::OpenSuite { text, source: source.into(), left_out: Vec::new() });
    }

    fn fail(self, message: String) {
        self.tell(Event::Notice(Some(Notice::Failure(message))));
    }

    pub fn inform(self, message: &str) {
        self.tell(Event::Notice(Some(Notice::Info(message.into()))));
    }
}
