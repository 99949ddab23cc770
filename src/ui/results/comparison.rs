//! A ReplicatedComparison, ours or candle-graph's.

use leptos::prelude::*;
use tensormark_report::ReplicatedComparison;
use tensormark_view::chart::samples::{self, Series};
use tensormark_view::chart::{Style, facts};

use super::PlainTable;
use super::parts::{chart, fact_lists, folded, section};
use crate::ui::widgets::block;

/// Every field, below the samples of both sides.
#[component]
pub fn ComparisonView(comparison: ReplicatedComparison) -> AnyView {
    let sides = vec![
        Series::new("baseline", Style::series(0), comparison.baseline.samples_ns.iter().map(|&ns| ns as f64)),
        Series::new(
            "candidate",
            Style::series(1),
            comparison.candidate.samples_ns.iter().map(|&ns| ns as f64),
        ),
    ];
    let charts = [samples::run_order, samples::distribution].map(|draw| {
        let sides = sides.clone();
        chart(move |width| draw(&sides, width))
    });
    block(
        "results",
        vec![section("ReplicatedComparison", vec![block("chart-grid", charts.into()), fields(&comparison)])],
    )
}

pub fn fields(comparison: &ReplicatedComparison) -> AnyView {
    let table = |(name, table)| folded(name, view! { <PlainTable table label=name /> }.into_any());
    let tables = facts::comparison_tables(comparison).into_iter().map(table).collect();
    block("stack comparison", vec![fact_lists(facts::of_comparison(comparison)), block("", tables)])
}
