//! Two runs beside each other.

use std::sync::Arc;

use leptos::prelude::*;
use tensormark_report::Report;
use tensormark_view::chart::side_by_side::{Pairing, pair};
use tensormark_view::table::TextTable;

use super::PlainTable;
use super::parts::{caption, fact_list, section};
use crate::ui::widgets::{block, paragraph};

#[component]
pub fn SideBySide(
    a: Arc<Report>,
    #[prop(into)] a_name: String,
    b: Arc<Report>,
    #[prop(into)] b_name: String,
) -> AnyView {
    let Pairing { rows, differences, unmatched, caveats } = pair(&a, &b);
    let run = |side: &str, name: String, report: &Report| {
        let minute: String = report.started_at.chars().take("2000-01-01T00:00".len()).collect();
        (side.into(), format!("{name}\nstarted {} UTC", minute.replace('T', " ")))
    };
    let table_or = |table: TextTable, label: &str, otherwise: &str| match table.rows.is_empty() {
        true => paragraph("", otherwise),
        false => view! { <PlainTable table label=label.to_string() /> }.into_any(),
    };
    let mut times = vec![
        block("runs", vec![fact_list(vec![run("A", a_name, &a), run("B", b_name, &b)])]),
        block("stack", caveats.into_iter().map(|sentence| paragraph("note warning", sentence)).collect()),
        caption(
            "Typical time per call; below 1, B took less. The runs were not interleaved, so anything that \
             changed between them is in these ratios, and there is no verdict.",
        ),
        table_or(rows, "Times of both runs", "The two runs have no case and contender in common."),
    ];
    times.extend(unmatched.into_iter().map(|sentence| paragraph("note", sentence)));
    let conditions = table_or(differences, "What differed", "Nothing that the reports record differed.");
    block("results stack", vec![section("Side by side", times), section("Environments", vec![conditions])])
}
