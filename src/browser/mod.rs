//! The browser's side of a run: workers, modules, and the conditions for timing.

mod compiled;
mod conditions;
mod connection;
mod engine_worker;
pub mod files;
mod host;
pub mod journal;
pub mod lock;
pub mod preference;
pub mod remote;
mod site;
pub mod store;

pub use connection::Connection;
pub use host::BrowserHost;
pub use site::url_of;
use wasm_bindgen::{JsCast, JsValue};

pub fn window() -> web_sys::Window {
    web_sys::window().expect("the page runs in a window")
}

pub fn document() -> web_sys::Document {
    window().document().expect("a window has a document")
}

/// The text of a thrown value.
pub fn error_text(error: &JsValue) -> String {
    match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => error.as_string().unwrap_or_else(|| format!("{error:?}")),
    }
}
