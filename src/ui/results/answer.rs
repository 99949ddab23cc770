//! The answer in words, the counts behind it, and the run's warnings.

use leptos::prelude::*;
use tensormark_view::words;

use super::{Reading, cases};
use crate::ui::widgets::{block, live, memo, paragraph};

#[component]
pub fn Answer(reading: Reading) -> AnyView {
    let heading = reading.watch(|view| if view.report.running { "So far" } else { "Answer" }.to_string());
    let sentence = reading.watch(|view| words::answer(view.report));
    let warnings = reading.watch(|view| {
        let warnings = view.report.warnings.iter().map(|it| format!("Warning: {}", it.message));
        Vec::from_iter(words::notes(view.report).into_iter().chain(warnings))
    });
    let note = |message: String| paragraph("note warning", message);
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
    let counts = reading.watch(words::tally);
    let against = reading.watch(|view| match view.report.compares_times() && !view.report.cases.is_empty() {
        true => format!("Against {}:", view.baseline_name()),
        false => String::new(),
    });
    let chip = move |kind: &'static str| {
        let label = memo(move || {
            let count =
                counts.get().into_iter().find(|&(word, _)| word == kind).map_or(0, |(_, count)| count);
            format!("{count} {kind}")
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
