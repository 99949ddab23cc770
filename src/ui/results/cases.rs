//! The forest plot and the table, under one set of controls.

use leptos::prelude::*;
use tensormark_view::chart::forest;
use tensormark_view::chart::listing::{Listing, rows_per_page};
use tensormark_view::table::{TextTable, remarks};
use tensormark_view::words;

use super::Reading;
use super::parts::{caption, chart, choice, folded, live_paragraph, live_table, pager, section};
use super::table::ResultsTable;
use crate::ui::widgets::{block, memo, when};

/// Brings the table's controls into view, if other charts have pushed them off the screen.
pub fn reveal() -> Option<()> {
    let toolbar = document().query_selector(".results .toolbar").ok()??;
    let is_below = toolbar.get_bounding_client_rect().bottom() > window().inner_height().ok()?.as_f64()?;
    is_below.then(|| toolbar.scroll_into_view())
}

#[component]
pub fn Cases(reading: Reading) -> AnyView {
    when(reading.watch(|view| !view.report.cases.is_empty()), move || {
        let listed = reading.watch(move |view| reading.listing.read().rows(view));
        let per_page = reading.watch(|view| rows_per_page(view.report.suite.contenders.len()));
        let count = memo(move || listed.read().len());
        let (range, pager) = pager("Rows", count, per_page, reading.page);
        let rows = memo(move || listed.get().get(range.get()).unwrap_or_default().to_vec());
        section(
            "Cases",
            vec![
                block(
                    "toolbar",
                    vec![baseline(reading), search(reading), filter_state(reading, count), pager],
                ),
                chart(move |width| reading.with_view(|view| forest::chart(view, &rows.get(), width))),
                view! { <ResultsTable reading rows /> }.into_any(),
                live_paragraph("muted small", reading.watch(|view| words::table_caption(view.report))),
                block("", vec![means(reading), notes(reading)]),
            ],
        )
    })
}

fn baseline(reading: Reading) -> AnyView {
    let names = memo(move || reading.report.read().contenders());
    let choose = Callback::new(move |index| reading.baseline.set(index));
    when(reading.watch(|view| view.report.compares_times()), move || {
        choice("Baseline", names, reading.baseline.into(), choose)
    })
}

fn search(reading: Reading) -> AnyView {
    view! {
        <label class="control">
            <span>"Filter"</span>
            <input
                type="search"
                placeholder="name or verdict"
                prop:value=move || reading.listing.read().search.clone()
                on:input=move |event| reading.list(|listing| listing.search = event_target_value(&event))
            />
        </label>
    }
    .into_any()
}

fn filter_state(reading: Reading, count: Memo<usize>) -> AnyView {
    let is_filtered = memo(move || reading.listing.with(|it| it.kind.is_some() || !it.search.is_empty()));
    when(is_filtered, move || {
        let state =
            reading.watch(move |view| format!("{} of {} rows", count.get(), view.report.rows().count()));
        let clear =
            move |_| reading.list(|listing| *listing = Listing { sort: listing.sort, ..Listing::default() });
        let button = view! { <button type="button" on:click=clear>"Show all"</button> };
        block("cluster", vec![live_paragraph("muted small", state), button.into_any()])
    })
}

fn means(reading: Reading) -> AnyView {
    let has_means = reading.watch(|view| view.report.cases.len() > 1 && view.report.compares_times());
    when(has_means, move || {
        let body = vec![
            caption("Over all cases, whatever the filter. Each case weighs the same, however long it takes."),
            live_table(reading.watch(forest::geometric_means), "Geometric means".into()),
        ];
        folded("Geometric mean of the time ratios", block("stack", body))
    })
}

fn notes(reading: Reading) -> AnyView {
    let notes = reading.watch(|view| {
        let lines = if view.report.running { Vec::new() } else { remarks(view.report) };
        TextTable::new(&[("Note", false)], lines.into_iter().map(|line| vec![line]))
    });
    when(memo(move || !notes.read().rows.is_empty()), move || {
        folded("Notes, and why a contender has no result", live_table(notes, "Notes".into()))
    })
}
