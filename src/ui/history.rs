//! The History tab.

use js_sys::{Date, JSON};
use leptos::prelude::*;

use super::runner::Runner;
use super::widgets::{block, button_unless, file_button, focus, heading, paragraph, span, watching};
use crate::history::Summary;

pub fn history(runner: Runner) -> AnyView {
    let ticked = RwSignal::new(Vec::<String>::new());
    // The earlier run first.
    let pair = move || {
        let is_ticked = |summary: &&Summary| ticked.read().contains(&summary.id);
        <[Summary; 2]>::try_from(
            runner.history.read().iter().rev().filter(is_ticked).cloned().collect::<Vec<_>>(),
        )
        .ok()
    };
    let compare = move || untrack(pair).into_iter().for_each(|pair| runner.compare(pair));
    let about = "Runs are saved in this browser as they go. Tick two to see them side by side; \
                 open a report file to add a run from another device.";
    let actions = vec![
        file_button("Open a report", ".json", Box::new(move |file| runner.open_file(file))),
        button_unless(move || runner.is_busy.get() || pair().is_none(), "primary", "Compare two", compare),
    ];
    let list = move |runs: Vec<Summary>| match runs.is_empty() {
        true => block("card empty", vec![paragraph("muted", "No runs have been saved yet.")]),
        false => block("card rows", runs.into_iter().map(|summary| row(runner, summary, ticked)).collect()),
    };
    block(
        "stack",
        vec![
            block(
                "run-head",
                vec![
                    block("", vec![heading("History"), paragraph("muted lede", about)]),
                    block("cluster", actions),
                ],
            ),
            watching(move || runner.history.get(), list),
        ],
    )
}

fn row(runner: Runner, summary: Summary, ticked: RwSignal<Vec<String>>) -> AnyView {
    let Summary { name, started_at, answer, complete, .. } = summary.clone();
    let summary = StoredValue::new(summary);
    let id = move || summary.read_value().id.clone();
    let tick = move |event| {
        ticked.write().retain(|other| *other != id());
        ticked.write().extend(event_target_checked(&event).then(id));
    };
    let delete = move || {
        let question = format!("Delete “{}” from this browser?", summary.read_value().name);
        if window().confirm_with_message(&question).unwrap_or(false) {
            runner.delete(id());
            focus("main");
        }
    };
    let is_busy = move || runner.is_busy.get();
    let mut title = vec![span("row-title", name), span("muted small", local_time(&started_at))];
    title.extend((!complete).then(|| span("badge warning", "unfinished")));
    view! {
        <div class="entry">
            <label>
                <input type="checkbox" prop:checked=move || ticked.read().contains(&id()) on:change=tick />
                {block("", vec![block("cluster", title), span("muted small", answer)])}
            </label>
            {block("cluster", vec![
                button_unless(is_busy, "", "Open", move || runner.reopen(id())),
                button_unless(is_busy, "quiet", "Run again", move || runner.rerun(summary.get_value())),
                button_unless(is_busy, "quiet", "Delete", delete),
            ])}
        </div>
    }
    .into_any()
}

pub fn local_time(rfc_3339: &str) -> String {
    let style = JSON::parse(r#"{ "dateStyle": "medium", "timeStyle": "short" }"#).unwrap_or_default();
    Date::new(&rfc_3339.into()).to_locale_string("en-GB", &style).into()
}
