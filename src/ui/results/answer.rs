//! The answer in words, the counts behind it, and the run's warnings.

use leptos::prelude::*;
use tensormark_view::words;

use super::{Reading, cases};
use crate::ui::widgets::{block, live, memo, paragraph};

pub fn answer(reading: Reading) -> AnyView {
    let heading = reading.watch(|shown| if shown.running { "So far" } else { "Answer" }.to_string());
    let sentence = reading.watch(|shown| words::answer(&shown.report));
    let warnings =
        reading.watch(|shown| Vec::from_iter(shown.report.warnings.iter().map(|it| it.message.clone())));
    let note = |message: String| paragraph("note warning", format!("Warning: {message}"));
    view! {
        <section class="card answer" aria-label="Answer">
            <h2>{heading}</h2>
            <p id="answer">{sentence}</p>
            {vec![tally(reading), live(move || block("stack warnings", warnings.get().into_iter().map(note).collect()))]}
        </section>
    }
    .into_any()
}

/// Each count is also a filter for the table.
fn tally(reading: Reading) -> AnyView {
    let counts = reading.watch(|shown| words::tally(&shown.report));
    let against = reading.watch(|shown| match &shown.report.contenders()[..] {
        [baseline, _, ..] if !shown.report.cases.is_empty() => format!("Against {baseline}:"),
        _ => String::new(),
    });
    let chip = move |kind: &'static str| {
        let label = memo(move || {
            let count =
                counts.get().into_iter().find(|&(word, _)| word == kind).map_or(0, |(_, count)| count);
            format!("{count} {}", reading.shown.get().word(kind))
        });
        let is_chosen = move || reading.listing.read().kind == Some(kind);
        let toggle = move |_| {
            reading.list(|listing| listing.kind = (listing.kind != Some(kind)).then_some(kind));
            cases::reveal();
        };
        view! {
            <button
                type="button"
                class="chip"
                data-kind=kind
                title="Show only these rows"
                aria-pressed=move || is_chosen().to_string()
                on:click=toggle
            >
                {label}
            </button>
        }
        .into_any()
    };
    view! {
        <div class="cluster tally">
            <span class="muted">{against}</span>
            <For each=move || counts.get().into_iter().map(|(kind, _)| kind) key=|kind| *kind children=chip />
        </div>
    }
    .into_any()
}
