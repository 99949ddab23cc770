//! Suites in links, in and out. Neither runs anything.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::App;
use crate::drafts::UNTITLED;
use crate::link;

impl App {
    /// False if the address holds no suite.
    pub fn open_link(self) -> bool {
        let Some(read) = link::suite_text(&location().hash().unwrap_or_default()) else { return false };
        match read {
            Ok(text) => self.open_suite(text, UNTITLED, "the link's suite. Nothing runs until you press Run"),
            Err(why) => self.notices.fail(format!("The link could not be opened: {why}.")),
        }
        // Otherwise a reload would open the link's suite again, and hide the edited one.
        let _ =
            window().history().and_then(|it| it.replace_state_with_url(&JsValue::NULL, "", Some(&address())));
        true
    }

    pub fn copy_link(self) {
        match link::fragment(self.editing.draft.read_untracked().text()) {
            Ok(fragment) => self.notices.copy(&(address() + &fragment), "a link that holds this suite"),
            Err(why) => self.notices.fail(format!("No link was made: {why}.")),
        }
    }
}

/// Without query or fragment.
fn address() -> String {
    location().origin().unwrap_or_default() + &location().pathname().unwrap_or_default()
}
