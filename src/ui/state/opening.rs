//! Links and files, in and out. None of these runs anything.

use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

use super::{App, Shown, Tab};
use crate::browser::files::copy_text;
use crate::link;
use crate::opened::Opened;
use crate::worker::module_file::ModuleFile;

impl App {
    pub fn open_suite(self, text: String, source: &str) {
        self.editing.replace(text, source);
        self.left_out.set(Vec::new());
        if self.tab.get_untracked() != Tab::Suite {
            self.go_to(Tab::Suite);
        }
    }

    /// False if the address holds no suite.
    pub fn open_link(self) -> bool {
        let Some(read) = link::suite_text(&location().hash().unwrap_or_default()) else { return false };
        match read {
            Ok(text) => self.open_suite(text, "the link's suite. Nothing runs until you press Run"),
            Err(why) => self.fail(format!("The link could not be opened: {why}.")),
        }
        // Otherwise a reload would put the link's suite back over later edits.
        let _ =
            window().history().and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&address())));
        true
    }

    pub fn copy_link(self) {
        match link::fragment(self.editing.draft.read_untracked().text()) {
            Ok(fragment) => {
                copy_text(&(address() + &fragment));
                self.inform("Copied a link that holds this suite.");
            }
            Err(why) => self.fail(format!("No link was made: {why}.")),
        }
    }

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
        self.notice.set(None);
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
    pub fn pick_module(self, name: String, file: File) {
        spawn_local(async move {
            let bytes = bytes_of(&file).await.map_err(|why| format!("could not be opened: {why}"));
            match bytes.and_then(|bytes| ModuleFile::parse(&String::from_utf8_lossy(&bytes))) {
                Ok(module) => {
                    self.modules.write().insert(name, module);
                    self.inform(&format!("{} will run in this tab when you press Run.", file.name()));
                }
                Err(why) => self.fail(format!("{} {why}.", file.name())),
            }
        });
    }
}

/// Without query or fragment.
fn address() -> String {
    location().origin().unwrap_or_default() + &location().pathname().unwrap_or_default()
}

pub(super) async fn bytes_of(file: &File) -> Result<Vec<u8>, String> {
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|_| "the browser could not read it")?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
