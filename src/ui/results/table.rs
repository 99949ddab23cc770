//! The main table. Each row follows its own text, so an update redraws only the rows that it changes.

use leptos::prelude::*;
use tensormark_view::chart::listing::{RowId, RowText};
use tensormark_view::table::Column;
use tensormark_view::words::TimeUnit;

use super::Reading;
use super::details::{CopyBugReport, Details};
use super::parts::{alignment, cell, live_paragraph};
use crate::ui::widgets::{block, memo, when};

type Layout = Memo<(Vec<Column>, TimeUnit)>;

#[component]
pub fn ResultsTable(reading: Reading, rows: Memo<Vec<RowId>>) -> AnyView {
    let layout: Layout = reading.watch(|view| {
        (tensormark_view::table::columns(view.report), tensormark_view::table::time_unit(view.report))
    });
    let headers = move || {
        let (columns, unit) = layout.get();
        columns.into_iter().map(|column| header(reading, column, unit)).collect_view()
    };
    view! {
        <div class="scroll table-frame" tabindex="0" role="group" aria-label="Results table">
            <table id="results-table" aria-label="Results">
                <thead>
                    <tr>{headers}</tr>
                </thead>
                <For each=move || rows.get() key=|id| *id children=move |id| row(reading, layout, rows, id) />
            </table>
        </div>
    }
    .into_any()
}

/// The style sheet places four columns on a phone, and leaves the extra ones to the opened row.
fn class(column: Column) -> String {
    let part = match column {
        Column::Case => "case",
        Column::Contender => "contender",
        Column::Median => "median",
        Column::Verdict => "verdict",
        _ => "extra",
    };
    format!("col-{part} {}", alignment(column.is_numeric()))
}

fn header(reading: Reading, column: Column, unit: TimeUnit) -> AnyView {
    let order = move || {
        let sort = reading.listing.read().sort.filter(|sort| sort.column == column)?;
        Some(if sort.descending { "descending" } else { "ascending" })
    };
    view! {
        <th scope="col" class=class(column) aria-sort=order>
            <button type="button" on:click=move |_| reading.list(|listing| listing.cycle_sort(column))>
                {column.header(unit)}
            </button>
        </th>
    }
    .into_any()
}

fn row(reading: Reading, layout: Layout, rows: Memo<Vec<RowId>>, id: RowId) -> AnyView {
    let text = reading.watch(move |view| {
        let (columns, unit) = layout.get();
        id.row(view).map(|row| RowText::new(row, &columns, unit)).unwrap_or_default()
    });
    let repeats_case =
        memo(move || rows.read().windows(2).any(|pair| pair[1] == id && pair[0].case == id.case));
    let is_open = memo(move || reading.open.read().contains(&id));
    let toggle = move |_| {
        reading.open.update(|open| match open.iter().position(|&other| other == id) {
            Some(index) => drop(open.swap_remove(index)),
            None => open.push(id),
        });
    };
    let value = |(column, text): (Column, String)| cell(class(column), None, &text);
    let below = move |class: &'static str, body: AnyView| {
        let span = move || layout.read().0.len().to_string();
        view! { <tr class=class><td colspan=span>{body}</td></tr> }.into_any()
    };
    let failure = memo(move || text.read().failure.clone());
    let failure = when(memo(move || !failure.read().is_empty()), move || {
        below(
            "failure",
            block(
                "note danger",
                vec![live_paragraph("", failure), view! { <CopyBugReport reading id /> }.into_any()],
            ),
        )
    });
    let details = when(is_open, move || below("details", view! { <Details reading id /> }.into_any()));

    view! {
        <tbody data-kind=move || text.read().kind class:repeat=repeats_case>
            // The button's click reaches the row, so both open it.
            <tr class="result" on:click=toggle>
                <th scope="row" class="col-case"><span>{move || text.read().case.clone()}</span></th>
                <td class="col-contender">
                    <button type="button" aria-expanded=move || is_open.get().to_string()>
                        {move || text.read().contender.clone()}
                    </button>
                    <small>{move || text.read().casts.clone()}</small>
                </td>
                {move || text.get().cells.into_iter().map(value).collect_view()}
            </tr>
            {vec![failure, details]}
        </tbody>
    }
    .into_any()
}
