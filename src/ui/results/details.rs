//! An opened row: the evidence behind its verdict.

use leptos::prelude::*;
use tensormark_hunt as hunt;
use tensormark_report::Row;
use tensormark_view::chart::facts;
use tensormark_view::chart::listing::RowId;
use tensormark_view::chart::samples::{self, Series};
use tensormark_view::words;

use super::parts::{chart, fact_lists, folded};
use super::{Reading, comparison};
use crate::browser::files::copy_text;
use crate::ui::widgets::{block, live, memo, paragraph, when};

#[component]
pub fn Details(reading: Reading, id: RowId) -> AnyView {
    let sides = reading.watch(move |view| id.row(view).map(Series::of_row).unwrap_or_default());
    let lists = reading.watch(move |view| id.row(view).map(facts::of_row).unwrap_or_default());
    let remarks = reading.watch(move |view| id.row(view).map(remarks).unwrap_or_default());
    let compared = reading.watch(move |view| view.comparison(id.case, id.contender));
    let first_call = move |width| reading.with_view(|view| samples::first_call(id.row(view)?, width));

    block(
        "stack row-details",
        vec![
            live(move || {
                block("stack remarks", remarks.get().into_iter().map(|it| paragraph("note", it)).collect())
            }),
            block(
                "chart-grid small-charts",
                vec![
                    chart(move |width| samples::run_order(&sides.read(), width)),
                    chart(move |width| samples::distribution(&sides.read(), width)),
                    chart(first_call),
                ],
            ),
            live(move || fact_lists(lists.get())),
            when(memo(move || compared.read().is_some()), move || {
                let fields = live(move || compared.read().as_ref().map(comparison::fields).into_any());
                folded("ReplicatedComparison against the baseline", fields)
            }),
        ],
    )
}

/// Without the message of a failure, which the table shows.
fn remarks(row: Row) -> Vec<String> {
    if row.result().status.is_failure() { words::row_notes(row) } else { words::remarks(row) }
}

#[component]
pub fn CopyBugReport(reading: Reading, id: RowId) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        let copying = copy_text(&hunt::bug_report(&reading.report.read(), id.case, id.contender));
        leptos::task::spawn_local(async move { _ = copied.try_set(copying.await) });
    };
    view! {
        <button type="button" aria-live="polite" on:click=copy on:blur=move |_| copied.set(false)>
            {move || if copied.get() { "Copied" } else { "Copy bug report" }}
        </button>
    }
    .into_any()
}
