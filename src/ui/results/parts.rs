//! Small views that the others share. Each is one type, which keeps the page's wasm small.

use std::ops::Range;

use leptos::prelude::*;
use tensormark_view::chart::Chart;
use tensormark_view::chart::facts::Facts;
use tensormark_view::chart::listing::{page_range, rows_per_page};
use tensormark_view::table::TextTable;

use crate::ui::charts::ChartView;
use crate::ui::widgets::{block, live, memo, paragraph};

pub fn chart(draw: impl Fn(f64) -> Option<Chart> + Send + Sync + 'static) -> AnyView {
    view! { <ChartView draw=Box::new(draw) /> }.into_any()
}

pub fn section(title: &'static str, views: Vec<AnyView>) -> AnyView {
    view! {
        <section class="card stack" aria-label=title>
            <h2>{title}</h2>
            {views}
        </section>
    }
    .into_any()
}

pub fn live_paragraph(class: &'static str, text: Memo<String>) -> AnyView {
    live(move || paragraph(class, text.get()))
}

pub fn caption(text: &str) -> AnyView {
    paragraph("muted small", text)
}

pub fn folded(summary: &'static str, body: AnyView) -> AnyView {
    view! {
        <details class="folded">
            <summary>{summary}</summary>
            {body}
        </details>
    }
    .into_any()
}

/// A labelled list to choose from, by index.
pub fn choice(
    label: &'static str,
    names: Memo<Vec<String>>,
    chosen: Signal<usize>,
    choose: Callback<usize>,
) -> AnyView {
    let option = move |(index, name): (usize, String)| {
        view! {
            <option value=index.to_string() prop:selected=index == chosen.get()>
                {name}
            </option>
        }
    };
    view! {
        <label class="control">
            <span>{label}</span>
            <select on:change=move |event| choose.run(event_target_value(&event).parse().unwrap_or(0))>
                {move || names.get().into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

pub fn fact_list(entries: Vec<(String, String)>) -> AnyView {
    let entry = |(label, value): (String, String)| {
        view! {
            <div>
                <dt>{label}</dt>
                <dd>{value}</dd>
            </div>
        }
    };
    view! { <dl class="fact-list">{entries.into_iter().map(entry).collect_view()}</dl> }.into_any()
}

pub fn fact_lists(lists: Vec<Facts>) -> AnyView {
    let list = |facts: Facts| block("", vec![paragraph("fact-title", facts.title), fact_list(facts.entries)]);
    block("fact-lists", lists.into_iter().map(list).collect())
}

/// The items on the current page, and the buttons that turn it, which show only if there are more.
pub fn pager(
    noun: &'static str,
    items: Memo<usize>,
    per_page: Memo<usize>,
    page: RwSignal<usize>,
) -> (Memo<Range<usize>>, AnyView) {
    let range = memo(move || page_range(items.get(), per_page.get(), page.get()));
    // Not `disabled`, which would take the focus away at the last page.
    let button = move |label: &'static str, step: isize| {
        let at_end = move || if step < 0 { range.get().start == 0 } else { range.get().end == items.get() };
        let turn = move |_| page.set((range.get().start / per_page.get()).saturating_add_signed(step));
        view! {
            <button type="button" aria-disabled=move || at_end().to_string() on:click=turn>
                {label}
            </button>
        }
    };
    let place = move || format!("{noun} {} to {} of {}", range.get().start + 1, range.get().end, items.get());
    let view = view! {
        <div class="pager" hidden=move || items.get() <= per_page.get()>
            <span>{place}</span>
            {vec![button("Previous", -1), button("Next", 1)]}
        </div>
    };
    (range, view.into_any())
}

pub fn alignment(is_numeric: bool) -> &'static str {
    if is_numeric { "number" } else { "" }
}

/// Sets a closing `(1.21 to 1.29)` apart from the figure before it. `header` labels the cell on a phone.
pub fn cell(class: String, header: Option<String>, text: &str) -> AnyView {
    let bounds_at = text.rfind(" (").filter(|_| text.ends_with(')')).map_or(text.len(), |space| space + 1);
    let (figure, bounds) = text.split_at(bounds_at);
    let bounds = (!bounds.is_empty()).then(|| view! { <span class="bounds">{bounds.to_string()}</span> });
    view! {
        <td class=class data-header=header>
            {figure.to_string()}
            {bounds}
        </td>
    }
    .into_any()
}

fn plain_cell(text: &str, (header, is_numeric): &(String, bool)) -> AnyView {
    const SHORT: usize = 24;
    let kind = match text {
        "" => "blank",
        "failed" | "wrong" | "crashed" | "timed out" => "failed",
        _ if text.len() > SHORT => "long",
        _ => "short",
    };
    cell(format!("{} is-{kind}", alignment(*is_numeric)), Some(header.clone()), text)
}

pub fn live_table(table: Memo<TextTable>, label: String) -> AnyView {
    let count = memo(move || table.read().rows.len());
    let (range, pager) = pager("Rows", count, memo(|| rows_per_page(1)), RwSignal::new(0));
    let head = move || {
        let header = |(name, right): &(String, bool)| view! { <th scope="col" class=alignment(*right)>{name.clone()}</th> };
        table.read().headers.iter().map(header).collect_view()
    };
    let body = move || {
        let (range, table) = (range.get(), table.read());
        let row = |cells: &Vec<String>| {
            let cells = cells.iter().zip(&table.headers).map(|(text, header)| plain_cell(text, header));
            view! { <tr>{cells.collect_view()}</tr> }
        };
        table.rows.iter().take(range.end).skip(range.start).map(row).collect_view()
    };
    let scroller = view! {
        <div class="scroll" tabindex="0" role="group" aria-label=label.clone()>
            <table aria-label=label.clone()>
                <thead>
                    <tr>{head}</tr>
                </thead>
                <tbody>{body}</tbody>
            </table>
        </div>
    };
    block("plain-table", vec![scroller.into_any(), pager])
}

/// A long table is paged, and a wide one scrolls.
#[component]
pub fn PlainTable(table: TextTable, #[prop(into)] label: String) -> AnyView {
    live_table(memo(move || table.clone()), label)
}
