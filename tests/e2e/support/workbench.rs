//! The page's own controls.

use std::fs;

use serde_json::json;
use tensormark_report::Report;

use super::Page;

impl Page {
    /// Waits for an enabled button with this label.
    #[track_caller]
    pub fn press(&self, label: &str) {
        let matches = format!("(it) => it.textContent === {} && !it.disabled", json!(label));
        self.wait_until(&format!("[...document.querySelectorAll('button')].find({matches})?.tagName"));
        self.script(&format!("[...document.querySelectorAll('button')].find({matches}).click()"), &[]);
    }

    pub fn write_suite(&self, text: &str) {
        self.press("Text");
        self.fill("#text", text);
    }

    /// Waits for the run to end.
    pub fn exported(&self) -> Report {
        self.press("JSON");
        let file = self.download(".json");
        let report = Report::parse(&fs::read_to_string(&file).unwrap()).unwrap();
        fs::remove_file(file).unwrap();
        report
    }
}
