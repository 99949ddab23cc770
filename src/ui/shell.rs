//! The frame around every view: tabs, theme, progress, notices, and dropped files.

use leptos::ev;
use leptos::prelude::*;
use tensormark_view::editor::Undo;

use super::editor;
use super::messages::{Notice, Request, Tab};
use super::state::App;
use super::widgets::{block, button, file_button, focus, heading, memo, paragraph, span, watching, when};
use crate::browser::memory::Memory;
use crate::browser::url_of;

const TABS: [(Tab, &str); 4] =
    [(Tab::Suite, "Suite"), (Tab::Results, "Results"), (Tab::History, "History"), (Tab::Tools, "Tools")];

pub fn shell() -> impl IntoView {
    let app = App::restored();
    provide_context(app);
    window_event_listener(ev::hashchange, move |_| _ = app.open_link());
    let is_dragging = accept_drops(app);
    // web/offline.js holds its downloads back while this is true.
    Effect::new(move || set_root_attribute("data-busy", &app.is_busy.get().to_string()));

    let icon = url_of("icon.svg").ok();
    let tab = |(tab, label): (Tab, &'static str)| {
        let current = move || (app.tab.get() == tab).then_some("page");
        view! { <button type="button" aria-current=current on:click=move |_| app.select(tab)>{label}</button> }
    };
    let content = move |tab| match tab {
        Tab::Suite => editor::editor(),
        // The runner draws the rest, beside this.
        Tab::Results => when(memo(move || !app.has_results.get()), move || no_results(app)),
        Tab::History | Tab::Tools => {
            when(memo(move || !app.has_runner.get()), || paragraph("muted", "Loading…"))
        }
    };
    view! {
        <header class="masthead">
            <div class="masthead-row">
                <span class="brand"><img src=icon alt="" />"tensormark"</span>
                <nav aria-label="Views">{Vec::from(TABS.map(tab))}</nav>
                {theme_button()}
            </div>
            {when(app.is_busy, move || progress(app))}
        </header>
        <main id="main" tabindex="-1">{watching(move || app.tab.get(), content)}</main>
        <div class="notices" role="status">{watching(move || app.notice.get(), move |it| notice(app, it))}</div>
        {when(memo(move || is_dragging.get()), || block("drop-target", vec![span("", "Drop a suite, a report or an ONNX model")]))}
    }
}

fn no_results(app: App) -> AnyView {
    let actions = vec![
        editor::run_button(app),
        file_button("Open a report", ".json", Box::new(move |file| app.open_file(file))),
    ];
    block(
        "card empty",
        vec![
            heading("No results yet"),
            paragraph(
                "muted",
                "Run the suite, or drop a report from the command line or from another device here.",
            ),
            block("cluster", actions),
        ],
    )
}

fn progress(app: App) -> AnyView {
    let job = move || app.job.get().unwrap_or_default();
    let cancel = move || {
        app.ask(Request::Cancel);
        focus("main");
    };
    view! {
        <div class="job">
            <span>{move || job().status}</span>
            <progress aria-label="Progress" value=move || job().share.to_string()></progress>
            {button("", "Cancel", cancel)}
        </div>
    }
    .into_any()
}

fn notice(app: App, notice: Option<Notice>) -> AnyView {
    let (class, text, offer) = match notice {
        None => return ().into_any(),
        Some(Notice::Info(text)) => ("notice", text, None),
        Some(Notice::Failure(text)) => ("notice bad", text, None),
        Some(Notice::Replaced(text)) => {
            ("notice", text, Some(button("", "Undo", move || app.editing.travel(Undo::back))))
        }
        Some(Notice::Unsaved(text)) => {
            ("notice bad", text, Some(button("", "Download", move || app.ask(Request::Download))))
        }
    };
    let dismiss = button("quiet", "Dismiss", move || app.notice.set(None));
    block(class, [Some(span("", text)), offer, Some(dismiss)].into_iter().flatten().collect())
}

fn theme_button() -> AnyView {
    let theme = RwSignal::new(Memory::Theme.recall().unwrap_or_else(|| "auto".into()));
    let switch = move |_| {
        let next = match theme.read_untracked().as_str() {
            "auto" => "dark",
            "dark" => "light",
            _ => "auto",
        };
        Memory::Theme.keep(next);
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
fn accept_drops(app: App) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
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
    is_dragging
}
