//! Calibrating, hunting, and importing a model.

use std::collections::{BTreeMap, HashMap};

use leptos::prelude::*;
use tensormark_hunt::{HuntOptions, HuntReport, hunt};
use tensormark_onnx::{FileRequest, ImportOutcome, ImportRequest};
use tensormark_run::{Host, Pause, SET_UP_LIMIT_S};
use tensormark_suite::{Format, limits};
use tensormark_view::calibrate;
use tensormark_view::words::counted;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use super::{App, Tab};
use crate::browser::{BrowserHost, Connection};

/// A model that is waiting for the sizes of its symbolic dimensions.
#[derive(Clone)]
pub struct Unsized {
    pub file: File,
    pub dims: Vec<String>,
}

impl App {
    pub fn calibrate(self) {
        self.run_suite(tensormark_run::Goal::Measure, &calibrate::suite(), "Calibration".into());
    }

    pub fn hunt(self, options: HuntOptions) {
        let Some(cancel) = self.begin_job() else { return };
        self.hunted.set(None);
        spawn_local(async move {
            let host = BrowserHost::open(HashMap::new()).await;
            if host.pause() == Some(Pause::OtherTab) {
                self.report_progress(Pause::OtherTab.explanation().into(), 0.0);
            }
            let update = |report: &HuntReport| {
                let status = format!("Tried {}", counted(report.cases as usize, "case"));
                self.report_progress(status, report.elapsed_s / options.seconds);
                if self.hunted.read_untracked().as_ref().map_or(0, |it| it.findings.len())
                    != report.findings.len()
                {
                    self.hunted.set(Some(report.clone()));
                }
            };
            let report = hunt(&options, &host, cancel, update).await;
            self.hunted.set(Some(report));
            self.end_job();
        });
    }

    pub fn import(self, file: File, dims: BTreeMap<String, u64>) {
        self.notices.inform(format!("Reading {}…", file.name()));
        spawn_local(async move {
            match ask_importer(&file, dims).await.unwrap_or_else(ImportOutcome::Failed) {
                ImportOutcome::Imported(imported) => {
                    self.unsized_model.set(None);
                    let source = format!(
                        "{}, leaving out {}",
                        file.name(),
                        counted(imported.left_out_nodes(), "node")
                    );
                    self.open_suite(imported.suite.to_text(Format::Toml), &file.name(), &source);
                }
                ImportOutcome::NeedsDims(dims) => {
                    self.notices.dismiss();
                    self.unsized_model.set(Some(Unsized { file, dims }));
                    self.go_to(Tab::Tools);
                }
                ImportOutcome::Failed(why) => {
                    self.notices.fail(format!("{} could not be imported: {why}", file.name()))
                }
            }
        });
    }
}

async fn ask_importer(file: &File, dims: BTreeMap<String, u64>) -> Result<ImportOutcome, String> {
    if file.size() > limits::MODEL_FILE_BYTES as f64 {
        return Err(format!("it is over the limit of {} MiB", limits::MODEL_FILE_BYTES >> 20));
    }
    let name = file.name().rsplit_once('.').map_or_else(|| file.name(), |(stem, _)| stem.into());
    let request = FileRequest(ImportRequest { name, dims }, file.clone().into());
    let importer = Connection::start("importer").await.map_err(|fault| fault.to_string())?;
    importer.ask(&request, SET_UP_LIMIT_S).await.map_err(|fault| fault.to_string())
}
