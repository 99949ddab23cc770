//! The Suite tab: what will run, the Run button, and the form or the text.

mod field;
mod form;
mod text;

use leptos::ev;
use leptos::prelude::*;
use tensormark_suite::{Format, presets};
use tensormark_view::editor::{Draft, Undo};
use tensormark_view::words::{counted, list};

use super::state::{App, UNTITLED};
use super::widgets::{block, button, button_unless, file_button, heading, paragraph, span, watching};
use crate::browser::files::download;

const TAGLINE: &str = "Which tensor engine is fastest in this browser, and is its answer right?";

pub fn editor() -> AnyView {
    let app = App::get();
    let editing = app.editing;
    // The browser's own undo knows one field at a time, and nothing of presets or rows.
    let shortcuts = window_event_listener(ev::keydown, move |event| {
        let step = match (event.key().to_lowercase().as_str(), event.shift_key()) {
            _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => return,
            ("z", false) => Undo::back,
            ("z", true) | ("y", false) => Undo::forward,
            ("enter", _) if !untrack(|| cannot_run(app)) => return app.run_draft(),
            _ => return,
        };
        event.prevent_default();
        editing.travel(step);
    });
    on_cleanup(move || shortcuts.remove());

    let body = move |as_text| if as_text { text::text_editor() } else { form::form() };
    block(
        "stack",
        vec![
            hero(app),
            watching(move || app.left_out.get(), left_out),
            toolbar(app),
            watching(move || editing.as_text.get(), body),
        ],
    )
}

fn left_out(lines: Vec<String>) -> AnyView {
    if lines.is_empty() {
        return ().into_any();
    }
    let lines = block("stack", lines.into_iter().map(|line| paragraph("small", line)).collect());
    view! { <details class="note"><summary>"Nodes that the import left out"</summary>{lines}</details> }
        .into_any()
}

fn cannot_run(app: App) -> bool {
    app.is_busy.get()
        || app.editing.draft.read().plan().is_none_or(|plan| !app.missing_modules(plan).is_empty())
}

pub fn run_button(app: App) -> AnyView {
    button_unless(move || cannot_run(app), "primary run", "Run", move || app.run_draft())
}

fn hero(app: App) -> AnyView {
    let draft = app.editing.draft;
    // Kept while the text is broken, so that the page does not jump under the caret.
    let titles = Memo::new(move |last: Option<&[String; 2]>| match last {
        Some(last) if !draft.read().has_form() => last.clone(),
        _ => ["name", "description"].map(|key| draft.read().value(key)),
    });
    let about = move || (titles.get(), extent(&draft.read()));
    let describe = |([name, description], extent): ([String; 2], String)| {
        let name = heading(if name.is_empty() { UNTITLED } else { &name });
        let (description, extent) = (paragraph("muted lede", description), paragraph("extent", extent));
        block("hero-text", vec![paragraph("tagline", TAGLINE), name, description, extent])
    };
    let missing = move || draft.read().plan().map(|plan| app.missing_modules(plan)).unwrap_or_default();
    let ask = move |name: String| {
        let why = span(
            "",
            format!("This suite runs a build of your own, {name}. Code is only ever taken from your disk."),
        );
        let pick =
            file_button("Pick the file", ".js", Box::new(move |file| app.pick_module(name.clone(), file)));
        block("note warning cluster", vec![why, pick])
    };
    block(
        "card hero",
        vec![
            watching(about, describe),
            block("hero-actions", vec![run_button(app), preset_picker(app)]),
            watching(missing, move |names| block("hero-notes", names.into_iter().map(ask).collect())),
        ],
    )
}

/// What a run would do, or what stops it.
fn extent(draft: &Draft) -> String {
    let Some(plan) = draft.plan() else {
        return format!("Fix {} to run this suite", counted(draft.problems().len(), "problem"));
    };
    let cases = (!plan.cases.is_empty()).then(|| counted(plan.cases.len(), "case"));
    let stability = plan.suite.stability.as_ref().map(|_| "stability tests".into());
    let names: Vec<_> = plan.contenders.iter().map(|contender| &contender.name).collect();
    let contenders = if names.len() > 4 { counted(names.len(), "contender") } else { list(&names) };
    format!("{} on {contenders}", list(&Vec::from_iter(cases.into_iter().chain(stability))))
}

fn preset_picker(app: App) -> AnyView {
    let open = move |event| {
        if let Some(preset) = presets::find(&event_target_value(&event)) {
            app.open_suite(preset.text.into(), &format!("the {} preset", preset.name));
        }
    };
    let current = move || {
        let is_open = |text: &str| text == app.editing.draft.read().text();
        presets::all().iter().find(|preset| is_open(preset.text)).map_or("", |preset| preset.name)
    };
    let options = presets::all().iter().map(|preset| field::option(preset.name, preset.name));
    view! {
        <label class="preset">
            "Preset"
            <select on:change=open prop:value=current>
                <option value="" disabled>"your own"</option>
                {options.collect::<Vec<_>>()}
            </select>
        </label>
    }
    .into_any()
}

fn toolbar(app: App) -> AnyView {
    let editing = app.editing;
    let mode = |(as_text, label): (bool, &'static str)| {
        let pressed = move || (editing.as_text.get() == as_text).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| editing.as_text.set(as_text)>{label}</button> }
            .into_any()
    };
    let save = move || {
        let draft = editing.draft.read_untracked();
        let name = if Format::of_text(draft.text()) == Format::Json { "suite.json" } else { "suite.toml" };
        download(name, "text/plain", draft.text().as_bytes());
    };
    let changing = vec![
        block("segments", [(false, "Form"), (true, "Text")].map(mode).into()),
        button_unless(
            move || !editing.undo.read().can_go_back(),
            "quiet",
            "Undo",
            move || editing.travel(Undo::back),
        ),
        button_unless(
            move || !editing.undo.read().can_go_forward(),
            "quiet",
            "Redo",
            move || editing.travel(Undo::forward),
        ),
    ];
    let sharing = vec![
        file_button("Open a file", ".toml,.json,.onnx", Box::new(move |file| app.open_file(file))),
        button("", "Download", save),
        button("", "Copy link", move || app.copy_link()),
    ];
    block("edit-bar", vec![block("cluster", changing), block("cluster", sharing)])
}
