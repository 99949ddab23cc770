//! Files that the user picks or drops. Opening one runs nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use tensormark_protocol::module_file::ModuleFile;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::{Runner, Shown};
use crate::opened::Opened;
use crate::ui::messages::Event;

impl Runner {
    pub fn open_file(self, file: File) {
        spawn_local(async move {
            if let Err(why) = self.try_open_file(&file).await {
                self.fail(format!("{} could not be opened: {why}.", file.name()));
            }
        });
    }

    async fn try_open_file(self, file: &File) -> Result<(), String> {
        let name = file.name();
        if self.is_busy.get_untracked() {
            return Err("reading it now would disturb the run".into());
        }
        self.tell(Event::Notice(None));
        if name.to_ascii_lowercase().ends_with(".onnx") {
            self.import(file.clone(), BTreeMap::new());
            return Ok(());
        }
        Opened::check(&name, file.size() as u64)?;
        match Opened::read(&name, bytes_of(file).await?).map_err(|problem| problem.to_string())? {
            Opened::Suite(text) => self.open_suite(text, &name),
            Opened::Report(report) => self.adopt(*report, name).await,
            Opened::Comparison(comparison) => self.show(Shown::Comparison(name, Arc::from(comparison))),
        }
        Ok(())
    }

    /// The only way for code to reach the page. `name` is the suite's name for it.
    pub(super) fn pick_module(self, name: String, file: File) {
        spawn_local(async move {
            let bytes = bytes_of(&file).await.map_err(|why| format!("could not be opened: {why}"));
            match bytes.and_then(|bytes| ModuleFile::parse(&String::from_utf8_lossy(&bytes))) {
                Ok(module) => {
                    self.modules.write_value().insert(name.clone(), module);
                    self.tell(Event::Picked(name));
                    self.inform(&format!("{} will run in this tab when you press Run.", file.name()));
                }
                Err(why) => self.fail(format!("{} {why}.", file.name())),
            }
        });
    }
}

async fn bytes_of(file: &File) -> Result<Vec<u8>, String> {
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "the browser could not read it")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
