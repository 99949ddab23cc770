//! The History tab.

use leptos::prelude::*;

use super::state::{App, RunPlace};
use super::widgets::{FileButton, block, button_unless, focus, local_time, memo, paragraph, span, watching};
use crate::history::Summary;

#[component]
pub fn History() -> AnyView {
    let app = App::get();
    let ticked = RwSignal::new(Vec::<String>::new());
    // The earlier run first.
    let pair = move || {
        let history = app.history.read();
        let ids = history.iter().flatten().rev().map(|summary| summary.id.clone());
        <[String; 2]>::try_from(ids.filter(|id| ticked.read().contains(id)).collect::<Vec<_>>()).ok()
    };
    let compare = move || untrack(pair).into_iter().for_each(|pair| app.compare(pair));
    let list = move |runs: Option<Vec<Summary>>| match runs {
        None => paragraph("muted", "Loading…"),
        Some(runs) if runs.is_empty() => {
            block("card empty", vec![paragraph("muted", "No runs have been saved yet.")])
        }
        Some(runs) => block(
            "card rows",
            runs.into_iter().map(|summary| view! { <Entry summary ticked /> }.into_any()).collect(),
        ),
    };
    view! {
        <div class="stack">
            <div class="run-head">
                <div>
                    <h1>"History"</h1>
                    <p class="muted lede">
                        "Runs are saved in this browser as they go. Tick two to see them side by side; \
                         open a report file to add a run from another device."
                    </p>
                </div>
                <div class="cluster">
                    <FileButton label="Open a report" accept=".json" on_pick=Box::new(move |file| app.open_file(file)) />
                    {button_unless(move || app.is_busy.get() || pair().is_none(), "primary", "Compare two", compare)}
                </div>
            </div>
            {watching(move || app.history.get(), list)}
        </div>
    }
    .into_any()
}

#[component]
fn Entry(summary: Summary, ticked: RwSignal<Vec<String>>) -> AnyView {
    let app = App::get();
    let stored = StoredValue::new(summary);
    let id = move || stored.read_value().id.clone();
    let place = memo(move || app.place_of_run(&id()));
    let tick = move |event| {
        ticked.write().retain(|other| *other != id());
        ticked.write().extend(event_target_checked(&event).then(id));
    };
    let delete = move || {
        let question = format!("Delete “{}” from this browser?", stored.read_value().name);
        if window().confirm_with_message(&question).unwrap_or(false) {
            app.delete_run(id());
            focus("main");
        }
    };
    let describe = move |place: Option<RunPlace>| {
        let Summary { name, started_at, answer, complete, .. } = stored.get_value();
        let mut title = vec![span("row-title", name), span("muted small", local_time(&started_at.into()))];
        title.extend(match place {
            Some(place) => Some(span("badge", place.description())),
            None => (!complete).then(|| span("badge warning", "unfinished")),
        });
        // A live run's stored answer is behind its rows.
        let answer = if place.is_some() { String::new() } else { answer };
        block("", vec![block("cluster", title), span("muted small answer-line", answer)])
    };
    let is_busy = move || app.is_busy.get();
    view! {
        <div class="entry">
            <label>
                <input type="checkbox" prop:checked=move || ticked.read().contains(&id()) on:change=tick />
                {watching(move || place.get(), describe)}
            </label>
            <div class="cluster">
                {button_unless(is_busy, "", "Open", move || app.reopen(id()))}
                {button_unless(is_busy, "quiet", "Run again", move || app.rerun(id()))}
                {button_unless(move || is_busy() || place.get().is_some(), "quiet", "Delete", delete)}
            </div>
        </div>
    }
    .into_any()
}
