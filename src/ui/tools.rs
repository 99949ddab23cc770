//! The Tools tab: import a model, hunt for wrong answers, and calibrate.

use std::collections::BTreeMap;

use leptos::prelude::*;
use tensormark_hunt::{HuntOptions, HuntReport};
use tensormark_suite::Format;

use super::runner::{Runner, Unsized};
use super::widgets::{block, button, button_unless, file_button, heading, live, paragraph, span, subheading};
use crate::browser::files::copy_text;

pub fn tools(runner: Runner) -> AnyView {
    let card = |title: &str, about: &str, controls: Vec<AnyView>| {
        block(
            "card stack",
            [subheading(title), paragraph("muted lede", about)].into_iter().chain(controls).collect(),
        )
    };
    let pick = file_button("Pick an .onnx file", ".onnx", Box::new(move |file| runner.open_file(file)));
    let sizes =
        live(move || runner.unsized_model.get().map_or(().into_any(), |model| ask_sizes(runner, model)));
    let import = card(
        "Import a model",
        "Each distinct layer of an ONNX model becomes a case. The file never leaves this browser.",
        vec![block("cluster", vec![pick]), sizes],
    );
    let found = live(move || runner.hunted.get().map_or(().into_any(), |report| findings(runner, &report)));
    let hunt = card(
        "Hunt for wrong answers",
        "Tries random small cases on every engine, and shrinks each failure to its simplest form. Nothing is timed.",
        vec![hunt_controls(runner), found],
    );
    let start = button_unless(move || runner.is_busy.get(), "", "Calibrate", move || runner.calibrate());
    let calibrate = card(
        "Calibrate this machine",
        "Times the same code against itself and against slowed copies, to find the smallest difference that shows here.",
        vec![block("cluster", vec![start])],
    );
    block("stack", vec![heading("Tools"), import, hunt, calibrate])
}

/// `value` is None while the field holds anything but a whole number of at least `least`.
fn whole_number(label: String, least: u64, value: RwSignal<Option<u64>>) -> AnyView {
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

fn ask_sizes(runner: Runner, Unsized { file, dims }: Unsized) -> AnyView {
    let question = format!("{} has symbolic dimensions. Give each a size of at least 1.", file.name());
    let values =
        StoredValue::new(dims.into_iter().map(|name| (name, RwSignal::new(None))).collect::<Vec<_>>());
    let sizes = move || -> Option<BTreeMap<_, _>> {
        values.get_value().into_iter().map(|(name, size)| Some((name, size.get()?))).collect()
    };
    let import = move || untrack(sizes).into_iter().for_each(|sizes| runner.import(file.clone(), sizes));
    let mut controls: Vec<_> =
        values.get_value().into_iter().map(|(name, size)| whole_number(name, 1, size)).collect();
    controls.push(button_unless(
        move || runner.is_busy.get() || sizes().is_none(),
        "primary",
        "Import",
        import,
    ));
    block("stack", vec![paragraph("note", question), block("cluster controls", controls)])
}

fn hunt_controls(runner: Runner) -> AnyView {
    let default = HuntOptions::default();
    let (seconds, seed) = (RwSignal::new(Some(default.seconds as u64)), RwSignal::new(Some(default.seed)));
    let options = move || Some(HuntOptions { seconds: seconds.get()? as f64, seed: seed.get()? });
    let start = move || untrack(options).into_iter().for_each(|options| runner.hunt(options));
    let controls = vec![
        whole_number("Seconds".into(), 1, seconds),
        whole_number("Seed".into(), 0, seed),
        button_unless(move || runner.is_busy.get() || options().is_none(), "", "Hunt", start),
    ];
    block("cluster controls", controls)
}

fn findings(runner: Runner, report: &HuntReport) -> AnyView {
    let open = report.to_suite().map(|suite| {
        button("primary", "Open as a suite", move || {
            runner.open_suite(suite.to_text(Format::Toml), "what the hunt found")
        })
    });
    let mut rows =
        vec![block("run-head", [span("row-title", report.summary())].into_iter().chain(open).collect())];
    rows.extend(report.error.as_ref().map(|error| paragraph("note danger", error)));
    for (index, finding) in report.findings.iter().enumerate() {
        let copy = move || {
            runner.hunted.read_untracked().iter().for_each(|report| copy_text(&report.bug_report(index)));
            runner.inform("Copied the bug report as Markdown.");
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
