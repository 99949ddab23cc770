//! Choosing, starting, naming and deleting drafts.

use leptos::prelude::*;

use crate::drafts::{SavedDraft, UNTITLED};
use crate::ui::state::App;
use crate::ui::widgets::{button, button_unless, local_time, memo};

#[component]
pub fn DraftBar() -> AnyView {
    let app = App::get();
    let drafts = app.editing.drafts;
    let name = move || drafts.open.read_untracked().name();
    let rename = move || {
        if let Ok(Some(name)) = window().prompt_with_message_and_default("Name this draft:", &name()) {
            drafts.rename(&name);
        }
    };
    let delete = move || {
        if window().confirm_with_message(&format!("Delete “{}” from this browser?", name())).unwrap_or(false)
        {
            app.editing.delete();
        }
    };
    view! {
        <div class="drafts cluster">
            <DraftPicker />
            {button("quiet", "New", move || app.open_suite(String::new(), UNTITLED, "a blank suite"))}
            {button("quiet", "Rename", rename)}
            {button_unless(move || drafts.open.read().is_built_in(), "quiet", "Delete", delete)}
        </div>
    }
    .into_any()
}

#[component]
fn DraftPicker() -> AnyView {
    let app = App::get();
    let drafts = app.editing.drafts;
    let choices = memo(move || {
        let (open, all) = (drafts.open.read(), drafts.all.read());
        let unlisted = all.iter().all(|draft| draft.id != open.id).then_some(&*open);
        Vec::from_iter(unlisted.into_iter().chain(all.iter()).map(|draft| (draft.id.clone(), label(draft))))
    });
    let open_id = memo(move || drafts.open.read().id.clone());
    let option = move |(id, label): (String, String)| {
        view! { <option prop:selected=id == open_id.get() value=id.clone()>{label}</option> }
    };
    view! {
        <label>
            "Draft"
            <select on:change=move |event| app.open_draft(event_target_value(&event))>
                {move || choices.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

fn label(draft: &SavedDraft) -> String {
    let state = if draft.is_edited() { local_time(&draft.changed_ms.into()) } else { "not edited".into() };
    format!("{} · {state}", draft.name())
}
