//! An opened row: the evidence behind its verdict.

use leptos::prelude::*;
use tensormark_hunt as hunt;
use tensormark_view::chart::facts;
use tensormark_view::chart::listing::RowId;
use tensormark_view::chart::samples::{self, Series};

use super::parts::{chart, fact_lists, folded};
use super::{Reading, comparison};
use crate::browser::files::copy_text;
use crate::ui::widgets::{block, live, memo, paragraph, when};

pub fn details(reading: Reading, id: RowId) -> AnyView {
    let sides =
        reading.watch(move |shown| shown.row(id).map(|row| Series::of_row(shown, row)).unwrap_or_default());
    let lists = reading.watch(move |shown| shown.row(id).map(facts::of_row).unwrap_or_default());
    let remarks = reading.watch(move |shown| shown.row(id).map(|row| shown.remarks(row)).unwrap_or_default());
    // A run makes a case's comparisons once it has finished with the case.
    let compared = reading.watch(move |shown| {
        let row = shown.row(id).filter(|row| row.contender > 0)?;
        let is_ready = !shown.running || row.result().comparison.is_some();
        shown.report.comparison(id.case, row.contender).filter(|_| is_ready)
    });
    let first_call =
        move |width| reading.shown.with(|shown| samples::first_call(shown, shown.row(id)?, width));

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

pub fn copy_bug_report(reading: Reading, id: RowId) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        copy_text(&hunt::bug_report(&reading.as_run.read(), id.case, id.place_as_run));
        copied.set(true);
    };
    view! {
        <button type="button" aria-live="polite" on:click=copy on:blur=move |_| copied.set(false)>
            {move || if copied.get() { "Copied" } else { "Copy bug report" }}
        </button>
    }
    .into_any()
}
