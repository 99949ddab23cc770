//! The Results tab: a run with its name and exports, two runs, or a comparison file.

use std::sync::Arc;

use leptos::prelude::*;
use tensormark_report::{Report, RunState};
use tensormark_suite::Format;
use tensormark_view::calibrate::Calibration;
use tensormark_view::export::Export;
use tensormark_view::words;

use super::editor::{RunButton, ask_for_modules};
use super::results::{ComparisonView, PlainTable, Results, SideBySide};
use super::state::{App, ResultsContent, RunPlace};
use super::widgets::{
    FileButton, block, button_unless, heading, live, local_time, memo, subheading, watching, when,
};
use crate::history::Summary;

const EXPORTS: [(Export, &str); 4] = [
    (Export::Json, "JSON"),
    (Export::Markdown, "Markdown"),
    (Export::Csv, "CSV"),
    (Export::Zip, "Bundles (zip)"),
];

#[component]
pub fn ResultsTab() -> AnyView {
    let app = App::get();
    let draw = move |content| match content {
        ResultsContent::Nothing => view! { <NoResults /> }.into_any(),
        ResultsContent::Run { summary, report } => view! { <Run summary report /> }.into_any(),
        ResultsContent::SideBySide([(a_name, a), (b_name, b)]) => block(
            "stack",
            vec![heading("Two runs, side by side"), view! { <SideBySide a a_name b b_name /> }.into_any()],
        ),
        ResultsContent::Comparison(name, comparison) => {
            let comparison = Arc::unwrap_or_clone(comparison);
            block("stack", vec![heading(name), view! { <ComparisonView comparison /> }.into_any()])
        }
    };
    live(move || {
        let content = app.results.get();
        untrack(|| draw(content))
    })
}

#[component]
fn NoResults() -> AnyView {
    let app = App::get();
    view! {
        <div class="card empty">
            <h1>"No results yet"</h1>
            <p class="muted">"Run the suite, or drop a report from the command line or from another device here."</p>
            <div class="cluster">
                <RunButton />
                <FileButton label="Open a report" accept=".json" on_pick=Box::new(move |file| app.open_file(file)) />
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Run(#[prop(into)] summary: RwSignal<Summary>, #[prop(into)] report: RwSignal<Arc<Report>>) -> AnyView {
    let app = App::get();
    let place = memo(move || app.place_of_run(&summary.read().id));
    let is_busy = move || app.is_busy.get();
    let rename = move |event| {
        summary.write().name = event_target_value(&event);
        let Summary { id, name, .. } = summary.get_untracked();
        app.rename_run(id, name);
    };
    let name = memo(move || summary.read().name.clone());
    let state = move || {
        let report = report.read();
        let state = match report.state() {
            RunState::Running => place.get().map_or("running", RunPlace::description).into(),
            RunState::Complete => format!("took {} s", words::significant(report.elapsed_s, 2)),
            RunState::Cancelled => "cancelled; the finished rows are kept".into(),
            RunState::Stopped => "stopped before the end; the finished rows are kept".into(),
        };
        format!("{} · {state}", local_time(&report.started_at.as_str().into()))
    };
    let suite = move || report.read_untracked().suite.clone();
    let edit =
        move || app.open_suite(suite().to_text(Format::Toml), &name.get_untracked(), "the run's suite");
    let again = if report.read_untracked().answers_only { "Check again" } else { "Run again" };
    let missing = move || suite().plan().map(|plan| app.missing_modules(&plan)).unwrap_or_default();
    let wants_modules = RwSignal::new(false);
    let keep_measuring = move || {
        wants_modules.set(true);
        if untrack(missing).is_empty() {
            app.keep_measuring(summary.get_untracked(), Report::clone(&report.read_untracked()));
        }
    };
    let offer = when(memo(move || app.can_keep_measuring(&report.read())), move || {
        button_unless(move || is_busy() || place.get().is_some(), "", "Keep measuring", keep_measuring)
    });
    let calibration = |calibration: Option<Calibration>| {
        let Some(calibration) = calibration else { return ().into_any() };
        let table = view! { <PlainTable table=calibration.table() label="Calibration" /> }.into_any();
        block("card stack calibration", vec![subheading(calibration.sentence()), table])
    };
    view! {
        <div class="stack">
            <div class="run-head">
                <div>
                    <h1 class="visually-hidden">"Results"</h1>
                    <input class="run-name" aria-label="Name of this run" maxlength="200"
                        disabled=move || place.get().is_some() prop:value=name on:input=rename />
                    <p class="muted small">{state}</p>
                </div>
                <div class="cluster">
                    {button_unless(is_busy, "", "Edit its suite", edit)}
                    {offer}
                    {button_unless(is_busy, "primary", again, move || app.repeat(&report.get_untracked(), name.get_untracked()))}
                </div>
            </div>
            {watching(move || if wants_modules.get() { missing() } else { Vec::new() }, ask_for_modules)}
            <Exports report />
            {watching(move || Calibration::if_finished(&report.read()), calibration)}
            <Results report />
        </div>
    }
    .into_any()
}

#[component]
fn Exports(report: RwSignal<Arc<Report>>) -> AnyView {
    let app = App::get();
    let is_busy = move || app.is_busy.get();
    let export = |(export, label)| button_unless(is_busy, "quiet", label, move || app.export(export));
    let copy = move || {
        let markdown = Export::Markdown.write(&report.read_untracked());
        app.notices.copy(&String::from_utf8_lossy(&markdown), "the report as Markdown, ready for an issue");
    };
    view! {
        <div class="cluster exports">
            <span class="muted small">"Download"</span>
            {Vec::from(EXPORTS.map(export))}
            {button_unless(is_busy, "quiet", "Copy as Markdown", copy)}
        </div>
    }
    .into_any()
}
