//! The Results tab: a run with its name and exports, two runs, or a comparison file.

use std::sync::Arc;

use leptos::prelude::*;
use tensormark_report::Report;
use tensormark_suite::Format;
use tensormark_view::calibrate::Calibration;
use tensormark_view::export::Export;
use tensormark_view::words;

use super::history::local_time;
use super::results::{ComparisonView, PlainTable, Results, SideBySide};
use super::runner::{Runner, Shown};
use super::widgets::{block, button_unless, heading, live, paragraph, span, subheading, watching};
use crate::browser::files::copy_text;
use crate::history::Summary;

const EXPORTS: [(Export, &str); 4] = [
    (Export::Json, "JSON"),
    (Export::Markdown, "Markdown"),
    (Export::Csv, "CSV"),
    (Export::Zip, "Bundles (zip)"),
];

pub fn shown(runner: Runner) -> AnyView {
    let draw = move |shown| match shown {
        // The shell draws this, since its Run button needs the draft.
        Shown::Nothing => ().into_any(),
        Shown::Run { summary, report } => run(runner, summary.into(), report.into()),
        Shown::SideBySide([(a_name, a), (b_name, b)]) => block(
            "stack",
            vec![heading("Two runs, side by side"), view! { <SideBySide a a_name b b_name /> }.into_any()],
        ),
        Shown::Comparison(name, comparison) => {
            let comparison = Arc::unwrap_or_clone(comparison);
            block("stack", vec![heading(name), view! { <ComparisonView comparison /> }.into_any()])
        }
    };
    live(move || {
        let shown = runner.shown.get();
        untrack(|| draw(shown))
    })
}

fn calibration(calibration: Option<Calibration>) -> AnyView {
    let Some(calibration) = calibration else { return ().into_any() };
    let table = view! { <PlainTable table=calibration.table() label="Calibration" /> }.into_any();
    block("card stack calibration", vec![subheading(calibration.sentence()), table])
}

fn run(runner: Runner, summary: RwSignal<Summary>, report: RwSignal<Arc<Report>>) -> AnyView {
    let is_busy = move || runner.is_busy.get();
    let rename = move |event| {
        summary.write().name = event_target_value(&event);
        runner.rename(summary.get_untracked());
    };
    let name = Memo::new(move |_| summary.read().name.clone());
    let when_run = move || {
        let report = report.read();
        let ending = match (is_busy(), report.complete) {
            (true, false) => "running".into(),
            (false, false) => "stopped before the end; the finished rows are kept".into(),
            (_, true) => format!("took {} s", words::significant(report.elapsed_s, 2)),
        };
        format!("{} · {ending}", local_time(&report.started_at))
    };
    let suite = move || report.read_untracked().suite.clone();
    let edit = move || runner.open_suite(suite().to_text(Format::Toml), "the run's suite");
    let copy = move || {
        copy_text(&String::from_utf8_lossy(&Export::Markdown.write(&report.read_untracked())));
        runner.inform("Copied the report as Markdown, ready for an issue.");
    };
    let export = |(export, label)| button_unless(is_busy, "quiet", label, move || runner.export(export));
    let mut exports = vec![span("muted small", "Download")];
    exports.extend(EXPORTS.map(export));
    exports.push(button_unless(is_busy, "quiet", "Copy as Markdown", copy));
    view! {
        <div class="stack">
            <div class="run-head">
                <div>
                    <h1 class="visually-hidden">"Results"</h1>
                    <input class="run-name" aria-label="Name of this run" maxlength="200" disabled=is_busy prop:value=name on:input=rename />
                    {watching(when_run, |text| paragraph("muted small", text))}
                </div>
                {block("cluster", vec![
                    button_unless(is_busy, "", "Edit its suite", edit),
                    button_unless(is_busy, "primary", "Run again", move || runner.run_suite(&suite(), name.get_untracked())),
                ])}
            </div>
            {block("cluster exports", exports)}
            {watching(move || Calibration::if_finished(&report.read()), calibration)}
            {view! { <Results report=Signal::from(report)  /> }.into_any()}
        </div>
    }
    .into_any()
}
