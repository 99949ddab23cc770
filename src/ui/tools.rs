//! The Tools tab: import a model, hunt for wrong answers, and calibrate.

use std::collections::BTreeMap;

use leptos::prelude::*;
use tensormark_hunt::{HuntOptions, HuntReport};
use tensormark_suite::Format;

use super::state::{App, Unsized};
use super::widgets::{FileButton, block, button, button_unless, live, paragraph, span};

#[component]
pub fn Tools() -> AnyView {
    let app = App::get();
    view! {
        <div class="stack">
            <h1>"Tools"</h1>
            <Tool
                title="Import a model"
                about="Each distinct layer of an ONNX model becomes a case. The file never leaves this browser."
            >
                <div class="cluster">
                    <FileButton label="Pick an .onnx file" accept=".onnx" on_pick=Box::new(move |file| app.open_file(file)) />
                </div>
                {live(move || app.unsized_model.get().map(|model| view! { <Sizes model /> }).into_any())}
            </Tool>
            <Tool
                title="Hunt for wrong answers"
                about="Tries random small cases on every engine, and shrinks each failure to its simplest form. Nothing is timed."
            >
                <HuntControls />
                {live(move || app.hunted.get().map(|report| view! { <Findings report /> }).into_any())}
            </Tool>
            <Tool
                title="Calibrate this machine"
                about="Times the same code against itself and against slowed copies, to find the smallest difference that shows here."
            >
                <div class="cluster">{button_unless(move || app.is_busy.get(), "", "Calibrate", move || app.calibrate())}</div>
            </Tool>
        </div>
    }
    .into_any()
}

#[component]
fn Tool(title: &'static str, about: &'static str, children: Children) -> AnyView {
    view! {
        <div class="card stack">
            <h2>{title}</h2>
            <p class="muted lede">{about}</p>
            {children()}
        </div>
    }
    .into_any()
}

/// `value` is None while the field holds anything but a whole number of at least `least`.
#[component]
fn WholeNumber(#[prop(into)] label: String, least: u64, value: RwSignal<Option<u64>>) -> AnyView {
    let typed =
        move |event| value.set(event_target_value(&event).trim().parse().ok().filter(|&it| it >= least));
    let start = value.get_untracked().map(|it| it.to_string()).unwrap_or_default();
    view! {
        <label class="field whole-number">
            {label}
            <input inputmode="numeric" value=start aria-invalid=move || value.get().is_none().to_string() on:input=typed />
        </label>
    }
    .into_any()
}

#[component]
fn Sizes(model: Unsized) -> AnyView {
    let (app, Unsized { file, dims }) = (App::get(), model);
    let question = format!("{} has symbolic dimensions. Give each a size.", file.name());
    let values =
        StoredValue::new(dims.into_iter().map(|name| (name, RwSignal::new(None))).collect::<Vec<_>>());
    let sizes = move || -> Option<BTreeMap<_, _>> {
        values.get_value().into_iter().map(|(name, size)| Some((name, size.get()?))).collect()
    };
    let import = move || untrack(sizes).into_iter().for_each(|sizes| app.import(file.clone(), sizes));
    let field = |(label, value): (String, _)| view! { <WholeNumber label least=0 value /> }.into_any();
    let mut controls: Vec<_> = values.get_value().into_iter().map(field).collect();
    controls.push(button_unless(move || app.is_busy.get() || sizes().is_none(), "primary", "Import", import));
    block("stack", vec![paragraph("note", question), block("cluster controls", controls)])
}

#[component]
fn HuntControls() -> AnyView {
    let (app, default) = (App::get(), HuntOptions::default());
    let (seconds, seed) = (RwSignal::new(Some(default.seconds as u64)), RwSignal::new(Some(default.seed)));
    let options = move || Some(HuntOptions { seconds: seconds.get()? as f64, seed: seed.get()? });
    let start = move || untrack(options).into_iter().for_each(|options| app.hunt(options));
    view! {
        <div class="cluster controls">
            <WholeNumber label="Seconds" least=1 value=seconds />
            <WholeNumber label="Seed" least=0 value=seed />
            {button_unless(move || app.is_busy.get() || options().is_none(), "", "Hunt", start)}
        </div>
    }
    .into_any()
}

#[component]
fn Findings(report: HuntReport) -> AnyView {
    let app = App::get();
    let open = report.to_suite().map(|suite| {
        let open = move || app.open_suite(suite.to_text(Format::Toml), "Hunt", "what the hunt found");
        button("primary", "Open as a suite", open)
    });
    let mut rows =
        vec![block("run-head", [span("row-title", report.summary())].into_iter().chain(open).collect())];

    for (index, finding) in report.findings.iter().enumerate() {
        let copy = move || {
            if let Some(report) = &*app.hunted.read_untracked() {
                app.notices.copy(&report.bug_report(index), "the bug report as Markdown");
            }
        };
        let title = block(
            "cluster",
            vec![span("row-title", finding.title()), span("badge danger", finding.status.name())],
        );
        let text = block("", vec![title, span("muted small", &finding.message)]);
        rows.push(block("entry", vec![text, button("quiet", "Copy bug report", copy)]));
    }
    block("hunted", rows)
}
