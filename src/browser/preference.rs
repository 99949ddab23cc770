//! Small choices that outlast a reload, where the browser lets them.

use web_sys::Storage;

use super::window;

#[derive(Clone, Copy)]
pub enum Preference {
    /// web/theme.js reads this before the page draws.
    Theme,
    /// The id of the draft that this tab has open, a space, and the tab's name as its editor.
    OpenDraft,
    /// The id of the run that this tab is showing.
    ShownRun,
}

impl Preference {
    pub fn get(self) -> Option<String> {
        let (storage, key) = self.place()?;
        storage.get_item(key).ok()?
    }

    pub fn set(self, text: &str) {
        if let Some((storage, key)) = self.place() {
            storage.set_item(key, text).ok();
        }
    }

    fn place(self) -> Option<(Storage, &'static str)> {
        let (storage, key) = match self {
            Self::Theme => (window().local_storage(), "tensormark.theme"),
            Self::OpenDraft => (window().session_storage(), "tensormark.open-draft"),
            Self::ShownRun => (window().session_storage(), "tensormark.shown-run"),
        };
        Some((storage.ok()??, key))
    }
}
