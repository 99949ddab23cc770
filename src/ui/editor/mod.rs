//! The Suite tab: what will run, the Run button, and the form or the text.

mod drafts;
mod field;
mod form;
mod text;
mod time_limit;

use leptos::ev;
use leptos::prelude::*;
use tensormark_run::Goal;
use tensormark_suite::Format;
use tensormark_view::editor::{Draft, Undo};
use tensormark_view::words::{counted, list};

use self::drafts::DraftBar;
use self::form::Form;
use self::text::TextEditor;
use self::time_limit::TimeLimit;
use super::state::App;
use super::widgets::{FileButton, block, button, button_unless, memo, paragraph, span, watching};
use crate::browser::files::download;
use crate::drafts::UNTITLED;
use tensormark_suite::presets;

#[component]
pub fn Editor() -> AnyView {
    let app = App::get();
    let editing = app.editing;
    // The browser's own undo knows one field at a time, and nothing of rows.
    let shortcuts = window_event_listener(ev::keydown, move |event| {
        let step = match (event.key().to_lowercase().as_str(), event.shift_key()) {
            _ if !(event.ctrl_key() || event.meta_key()) || event.alt_key() => return,
            ("z", false) => Undo::back,
            ("z", true) | ("y", false) => Undo::forward,
            ("enter", _) => return app.run_draft(Goal::Measure),
            _ => return,
        };
        event.prevent_default();
        editing.travel(step);
    });
    on_cleanup(move || shortcuts.remove());

    let body = |as_text| {
        if as_text { view! { <TextEditor /> }.into_any() } else { view! { <Form /> }.into_any() }
    };
    view! {
        <div class="stack">
            <Hero />
            <LeftOut />
            <Toolbar />
            {watching(move || editing.as_text.get(), body)}
        </div>
    }
    .into_any()
}

#[component]
fn LeftOut() -> AnyView {
    let draft = App::get().editing.draft;
    // Kept while the suite has a problem, so that the page does not jump under the caret.
    let lines = Memo::new(move |last: Option<&Vec<String>>| {
        let draft = draft.read();
        match draft.plan() {
            Some(plan) => plan.suite.left_out.iter().map(ToString::to_string).collect(),
            None => last.filter(|_| draft.text().contains("left_out")).cloned().unwrap_or_default(),
        }
    });
    let draw = |lines: Vec<String>| {
        if lines.is_empty() {
            return ().into_any();
        }
        let lines = block("stack", lines.into_iter().map(|line| paragraph("small", line)).collect());
        view! { <details class="note"><summary>"What this suite leaves out of its model"</summary>{lines}</details> }
            .into_any()
    };
    watching(move || lines.get(), draw)
}

#[component]
pub fn RunButton() -> AnyView {
    let app = App::get();
    button_unless(move || !app.can_run_draft(), "primary run", "Run", move || app.run_draft(Goal::Measure))
}

#[component]
fn Hero() -> AnyView {
    let app = App::get();
    let (draft, drafts) = (app.editing.draft, app.editing.drafts);
    // Kept while the text is broken, so that the page does not jump under the caret.
    let titles = Memo::new(move |last: Option<&[String; 3]>| match last {
        Some(last) if !draft.read().has_form() && last[0] == drafts.open.read().title => last.clone(),
        _ => {
            [drafts.open.read().title.clone(), draft.read().value("name"), draft.read().value("description")]
        }
    });
    let name =
        memo(move || Some(titles.read()[1].clone()).filter(|it| !it.is_empty()).unwrap_or(UNTITLED.into()));
    let missing = move || draft.read().plan().map(|plan| app.missing_modules(plan)).unwrap_or_default();
    view! {
        <div class="card hero">
            <div class="hero-text">
                <p class="tagline">"Which tensor engine is fastest in this browser, and is its answer right?"</p>
                <h1>{name}</h1>
                {watching(move || titles.read()[2].clone(), |description| paragraph("muted lede", description))}
                <p class="extent">{memo(move || extent(&draft.read()))}</p>
            </div>
            <div class="hero-actions">
                <RunButton />
                {button_unless(move || !app.can_run_draft(), "", "Check answers", move || app.run_draft(Goal::Check))}
                <TimeLimit />
                <PresetPicker />
            </div>
            {watching(missing, ask_for_modules)}
            <DraftBar />
        </div>
    }
    .into_any()
}

pub fn ask_for_modules(names: Vec<String>) -> AnyView {
    block("hero-notes", names.into_iter().map(|name| view! { <MissingModule name /> }.into_any()).collect())
}

#[component]
fn MissingModule(name: String) -> AnyView {
    let app = App::get();
    let why = format!("This suite runs a build of your own, {name}. Code is only ever taken from your disk.");
    let on_pick = Box::new(move |file| app.pick_module(name.clone(), file));
    block(
        "note warning cluster",
        vec![span("", why), view! { <FileButton label="Pick the file" accept=".js" on_pick /> }.into_any()],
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

#[component]
fn PresetPicker() -> AnyView {
    let app = App::get();
    let open = move |event| {
        if let Some(preset) = presets::find(&event_target_value(&event)) {
            app.open_suite(preset.text.into(), preset.name, &format!("the {} preset", preset.name));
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

#[component]
fn Toolbar() -> AnyView {
    let app = App::get();
    let editing = app.editing;
    let mode = |(as_text, label): (bool, &'static str)| {
        let pressed = move || (editing.as_text.get() == as_text).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| editing.as_text.set(as_text)>{label}</button> }
            .into_any()
    };
    let travel = move |label, can_go: fn(&Undo) -> bool, step| {
        button_unless(move || !can_go(&editing.undo.read()), "quiet", label, move || editing.travel(step))
    };
    let save = move || {
        let draft = editing.draft.read_untracked();
        let name = if Format::of_text(draft.text()) == Format::Json { "suite.json" } else { "suite.toml" };
        download(name, "text/plain", draft.text().as_bytes());
    };
    view! {
        <div class="edit-bar">
            <div class="cluster">
                <div class="segments">{Vec::from([(false, "Form"), (true, "Text")].map(mode))}</div>
                {travel("Undo", Undo::can_go_back, Undo::back as fn(&mut Undo, &str) -> _)}
                {travel("Redo", Undo::can_go_forward, Undo::forward)}
            </div>
            <div class="cluster">
                <FileButton label="Open a file" accept=".toml,.json,.onnx" on_pick=Box::new(move |file| app.open_file(file)) />
                {button("", "Download", save)}
                {button("", "Copy link", move || app.copy_link())}
            </div>
        </div>
    }
    .into_any()
}
