//! Small texts that outlast a reload.

use leptos::prelude::window;
use web_sys::Storage;

#[derive(Clone, Copy)]
pub enum Memory {
    /// The suite's text, as last typed.
    Draft,
    /// The text that a preset, link or file last replaced.
    ReplacedDraft,
    /// web/theme.js reads this before the page draws.
    Theme,
    /// The id of the run that this tab is showing.
    ShownRun,
}

impl Memory {
    pub fn recall(self) -> Option<String> {
        let (storage, key) = self.place()?;
        storage.get_item(key).ok()?
    }

    /// False if the browser refuses, or has no room.
    pub fn keep(self, text: &str) -> bool {
        self.place().is_some_and(|(storage, key)| storage.set_item(key, text).is_ok())
    }

    fn place(self) -> Option<(Storage, &'static str)> {
        let (storage, key) = match self {
            Self::Draft => (window().local_storage(), "tensormark.draft"),
            Self::ReplacedDraft => (window().local_storage(), "tensormark.replaced-draft"),
            Self::Theme => (window().local_storage(), "tensormark.theme"),
            Self::ShownRun => (window().session_storage(), "tensormark.shown-run"),
        };
        Some((storage.ok()??, key))
    }
}
