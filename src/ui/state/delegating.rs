//! The page's end of the runner: loading it, asking it, and hearing from it.

use js_sys::Function;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tensormark_suite::Plan;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::File;

use super::App;
use crate::browser::import_module;
use crate::ui::messages::{Event, Job, Notice, Request, Tab, receiver, send};

#[wasm_bindgen]
extern "C" {
    /// The exports of src/bin/runner.rs.
    type RunnerModule;
    #[wasm_bindgen(method)]
    fn connect(this: &RunnerModule, page: &Function) -> JsValue;
}

impl App {
    /// Loads the runner if need be. Requests reach it in the order that they were made.
    pub fn ask(self, request: Request) {
        let loading = self.runner.write_value().get_or_insert_with(|| future_to_promise(self.load())).clone();
        let loading = JsFuture::from(loading);
        spawn_local(async move {
            if let Ok(runner) = loading.await {
                send(runner.unchecked_ref(), &request);
            }
        });
    }

    async fn load(self) -> Result<JsValue, JsValue> {
        match import_module("runner").await {
            Ok(module) => {
                self.has_runner.set(true);
                Ok(module.unchecked_into::<RunnerModule>().connect(&receiver(move |event| self.hear(event))))
            }
            Err(why) => {
                // The next request tries again.
                self.runner.set_value(None);
                self.job.set(None);
                self.tab.set(Tab::Suite);
                self.fail(format!("The rest of the page did not start: {why}."));
                Err(JsValue::NULL)
            }
        }
    }

    fn hear(self, event: Event) {
        match event {
            Event::GoTo(tab) => self.go_to(tab),
            Event::Notice(notice) => self.notice.set(notice),
            Event::StoreRefused(why) => {
                // The offer to download matters more than a second report of the same refusal.
                if !matches!(*self.notice.read_untracked(), Some(Notice::Unsaved(_))) {
                    self.fail(format!("Saved runs are not available in this browser ({why})."));
                }
            }
            Event::Job(job) => self.job.set(job),
            Event::HasResults(has_results) => self.has_results.set(has_results),
            Event::Picked(name) => self.picked.write().push(name),
            Event::OpenSuite { text, source, left_out } => {
                self.open_suite(text, &source);
                self.left_out.set(left_out);
            }
        }
    }

    pub fn run_draft(self) {
        let draft = self.editing.draft.read_untracked();
        if draft.plan().is_some() && !self.is_busy.get_untracked() {
            // The runner may take a while to load.
            self.job.set(Some(Job::starting()));
            self.ask(Request::Run(draft.text().into()));
        }
    }

    pub fn open_file(self, file: File) {
        self.ask(Request::OpenFile(file));
    }

    pub fn pick_module(self, name: String, file: File) {
        self.ask(Request::PickModule(name, file));
    }

    /// The builds that this plan names and the user has not picked.
    pub fn missing_modules(self, plan: &Plan) -> Vec<String> {
        let mut missing = Vec::new();
        for name in plan.contenders.iter().filter_map(|contender| contender.module.as_ref()) {
            if !self.picked.read().contains(name) && !missing.contains(name) {
                missing.push(name.clone());
            }
        }
        missing
    }
}
