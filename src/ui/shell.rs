//! The frame around every view: tabs, theme, progress, notices, and dropped files.

use leptos::ev;
use leptos::prelude::*;
use tensormark_view::export::Export;

use super::editor::Editor;
use super::history::History;
use super::results_tab::ResultsTab;
use super::state::{App, Notice, Tab};
use super::tools::Tools;
use super::widgets::{button, focus, memo, watching, when};
use crate::browser::preference::Preference;
use crate::browser::url_of;

const TABS: [(Tab, &str); 4] =
    [(Tab::Suite, "Suite"), (Tab::Results, "Results"), (Tab::History, "History"), (Tab::Tools, "Tools")];

#[component]
pub fn Shell() -> AnyView {
    let app = App::get();
    window_event_listener(ev::hashchange, move |_| _ = app.open_link());
    window_event_listener(ev::focus, move |_| app.refresh());
    window_event_listener(ev::beforeunload, move |event| {
        if app.editing.drafts.would_lose_edits() {
            event.prevent_default();
        }
    });
    // web/offline.js holds its downloads back while this is true.
    Effect::new(move || set_root_attribute("data-busy", &app.is_busy.get().to_string()));

    let tab = |(tab, label): (Tab, &'static str)| {
        let current = move || (app.tab.get() == tab).then_some("page");
        view! { <button type="button" aria-current=current on:click=move |_| app.select(tab)>{label}</button> }
            .into_any()
    };
    let content = |tab| match tab {
        Tab::Suite => view! { <Editor /> }.into_any(),
        Tab::Results => view! { <ResultsTab /> }.into_any(),
        Tab::History => view! { <History /> }.into_any(),
        Tab::Tools => view! { <Tools /> }.into_any(),
    };
    view! {
        <header class="masthead">
            <div class="masthead-row">
                <span class="brand"><img src=url_of("icon.svg").ok() alt="" />"tensormark"</span>
                <nav aria-label="Views">{Vec::from(TABS.map(tab))}</nav>
                <ThemeButton />
            </div>
            {when(app.is_busy, || view! { <JobBar /> }.into_any())}
        </header>
        <main id="main" tabindex="-1">{watching(move || app.tab.get(), content)}</main>
        <div class="notices" role="status">
            {watching(move || app.notices.current(), |it| it.map(|notice| view! { <NoticeBar notice /> }).into_any())}
        </div>
        <DropTarget />
    }
    .into_any()
}

#[component]
fn JobBar() -> AnyView {
    let app = App::get();
    let job = move || app.job.get().unwrap_or_default();
    let cancel = move || {
        app.cancel();
        focus("main");
    };
    let measure = move || {
        app.measure_unoptimized();
        focus("main");
    };
    view! {
        <div class="job">
            <span>{move || job().status}</span>
            <progress aria-label="Progress" value=move || job().share.to_string()></progress>
            {when(memo(move || job().offers_to_measure), move || button("", "Measure anyway", measure))}
            {button("", "Cancel", cancel)}
        </div>
    }
    .into_any()
}

#[component]
fn NoticeBar(notice: Notice) -> AnyView {
    let app = App::get();
    let (class, message, offer) = match notice {
        Notice::Info(message) => ("notice", message, None),
        Notice::Failure(message) => ("notice bad", message, None),
        Notice::Opened { message, previous } => {
            let go_back = move || {
                app.open_draft(previous.clone());
                focus("main");
            };
            ("notice", message, Some(button("", "Go back", go_back)))
        }
        Notice::Unsaved(message) => {
            ("notice bad", message, Some(button("", "Download", move || app.export(Export::Json))))
        }
    };
    view! {
        <div class=class>
            <span>{message}</span>
            {offer}
            {button("quiet", "Dismiss", move || app.notices.dismiss())}
        </div>
    }
    .into_any()
}

#[component]
fn ThemeButton() -> AnyView {
    let theme = RwSignal::new(Preference::Theme.get().unwrap_or_else(|| "auto".into()));
    let switch = move |_| {
        let next = match theme.read_untracked().as_str() {
            "auto" => "dark",
            "dark" => "light",
            _ => "auto",
        };
        Preference::Theme.set(next);
        set_root_attribute("data-theme", next);
        theme.set(next.into());
    };
    view! { <button type="button" class="quiet theme" on:click=switch>{move || format!("Theme: {}", theme.get())}</button> }
        .into_any()
}

fn set_root_attribute(name: &str, value: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute(name, value);
    }
}

/// Opens a file that is dropped anywhere. Dragged text is left to the browser.
#[component]
fn DropTarget() -> AnyView {
    let (app, is_dragging) = (App::get(), RwSignal::new(false));
    window_event_listener(ev::dragover, move |event| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
            is_dragging.set(true);
        }
    });
    window_event_listener(ev::dragleave, move |event| {
        is_dragging.set(event.related_target().is_some() && is_dragging.get_untracked())
    });
    window_event_listener(ev::drop, move |event| {
        is_dragging.set(false);
        if let Some(file) = event.data_transfer().and_then(|data| data.files()?.get(0)) {
            event.prevent_default();
            app.open_file(file);
        }
    });
    when(memo(move || is_dragging.get()), || {
        view! { <div class="drop-target">"Drop a suite, a report or an ONNX model"</div> }.into_any()
    })
}
