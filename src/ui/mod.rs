//! The workbench: Leptos components, which only draw, over the one state in [`state::App`].
//!
//! Each component returns an `AnyView`, so that no view's type holds another's. That keeps the module
//! small and quick to compile.

mod charts;
mod editor;
mod history;
mod results;
mod results_tab;
mod shell;
mod state;
mod tools;
mod widgets;

use leptos::prelude::*;

use shell::Shell;

pub fn start() {
    wasm_bindgen_futures::spawn_local(async {
        let app = state::App::restored().await;
        mount_to_body(move || {
            provide_context(app);
            view! { <Shell /> }
        });
        end_loading();
    });
}

/// Removes index.html's placeholder.
pub fn end_loading() {
    document().get_element_by_id("loading").iter().for_each(|placeholder| placeholder.remove());
}
