//! The one line that says what just happened.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use crate::browser::files::copy_text;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Info(String),
    /// Offers to go back to the draft with the id `previous`.
    Opened {
        message: String,
        previous: String,
    },
    Failure(String),
    /// Offers to download the run.
    Unsaved(String),
}

#[derive(Clone, Copy, Default)]
pub struct Notices(RwSignal<Option<Notice>>);

impl Notices {
    pub fn current(self) -> Option<Notice> {
        self.0.get()
    }

    pub(super) fn show(self, notice: Notice) {
        self.0.set(Some(notice));
    }

    pub(super) fn inform(self, message: String) {
        self.show(Notice::Info(message));
    }

    pub(super) fn fail(self, message: String) {
        self.show(Notice::Failure(message));
    }

    pub fn dismiss(self) {
        self.0.set(None);
    }

    pub(super) fn dismiss_if(self, is_outdated: fn(&Notice) -> bool) {
        self.0.maybe_update(|notice| notice.take_if(|notice| is_outdated(notice)).is_some());
    }

    /// Puts the text on the clipboard. `what` completes "Copied …", which is said only once that is so.
    pub fn copy(self, text: &str, what: &'static str) {
        let copying = copy_text(text);
        spawn_local(async move {
            match copying.await {
                true => self.inform(format!("Copied {what}.")),
                false => self.fail("This browser did not let the page use the clipboard.".into()),
            }
        });
    }
}
