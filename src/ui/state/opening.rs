//! Files that the user picks or drops. Opening one runs nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use tensormark_protocol::module_file::ModuleFile;
use tensormark_suite::Plan;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::{App, ResultsContent};
use crate::opened::Opened;

impl App {
    pub fn open_file(self, file: File) {
        spawn_local(async move {
            if let Err(why) = self.try_open_file(&file).await {
                self.notices.fail(format!("{} could not be opened: {why}.", file.name()));
            }
        });
    }

    async fn try_open_file(self, file: &File) -> Result<(), String> {
        let name = file.name();
        if self.is_busy.get_untracked() {
            return Err("reading it now would disturb the run".into());
        }
        self.notices.dismiss();
        if name.to_ascii_lowercase().ends_with(".onnx") {
            self.import(file.clone(), BTreeMap::new());
            return Ok(());
        }
        Opened::check(&name, file.size() as u64)?;
        match Opened::read(&name, bytes_of(file).await?).map_err(|problem| problem.to_string())? {
            Opened::Suite(text) => self.open_suite(text, &name, &name),
            Opened::Report(report) => self.adopt(*report, name).await,
            Opened::Comparison(comparison) => {
                self.show(ResultsContent::Comparison(name, Arc::from(comparison)))
            }
        }
        Ok(())
    }

    /// The builds that this plan names and the user has not picked.
    pub fn missing_modules(self, plan: &Plan) -> Vec<String> {
        let mut missing = Vec::new();
        for name in plan.contenders.iter().filter_map(|contender| contender.module.as_ref()) {
            if !self.modules.read().contains_key(name) && !missing.contains(name) {
                missing.push(name.clone());
            }
        }
        missing
    }

    /// The only way for code to reach the page. `name` is the suite's name for it.
    pub fn pick_module(self, name: String, file: File) {
        spawn_local(async move {
            let bytes = bytes_of(&file).await.map_err(|why| format!("could not be opened: {why}"));
            match bytes.and_then(|bytes| ModuleFile::parse(&String::from_utf8_lossy(&bytes))) {
                Ok(module) => {
                    self.modules.write().insert(name, module);
                    self.notices
                        .inform(format!("{} will run in this tab when you start its suite.", file.name()));
                }
                Err(why) => self.notices.fail(format!("{} {why}.", file.name())),
            }
        });
    }
}

async fn bytes_of(file: &File) -> Result<Vec<u8>, String> {
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "the browser could not read it")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
