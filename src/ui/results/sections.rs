//! The parts of the page that only some reports have.

use leptos::prelude::*;
use tensormark_view::chart::stability::{self, Curve};
use tensormark_view::chart::sweep::{self, Rate};
use tensormark_view::chart::{totals, trade_off};
use tensormark_view::table::TextTable;
use tensormark_view::words;

use super::Reading;
use super::parts::{caption, chart, choice, fact_list, live_paragraph, live_table, pager, section};
use crate::ui::widgets::{block, live, memo, when};

const CHARTS_PER_PAGE: usize = 4;
const DEFAULT_BUDGET_PERCENT: &str = "1";

/// One panel per index, a page at a time.
fn panels(count: Memo<usize>, panel: Box<dyn Fn(usize) -> Vec<AnyView> + Send>) -> AnyView {
    let (range, pager) = pager("Charts", count, memo(|| CHARTS_PER_PAGE), RwSignal::new(0));
    let grid =
        live(move || block("chart-grid", range.get().map(|index| block("panel", panel(index))).collect()));
    block("stack", vec![pager, grid])
}

pub fn sweeps(reading: Reading) -> AnyView {
    const RATES: [Option<Rate>; 3] = [None, Some(Rate::Arithmetic), Some(Rate::Memory)];
    let count = reading.watch(|shown| sweep::sweeps(&shown.report).len());
    when(memo(move || count.get() > 0), move || {
        let chosen = RwSignal::new(0);
        let panel = move |index: usize| {
            let draw = move |width| {
                let shown = reading.shown.get();
                let sweep = sweep::sweeps(&shown.report).into_iter().nth(index)?;
                Some(sweep.chart(&shown, RATES[chosen.get()].unwrap_or_else(|| sweep.natural_rate()), width))
            };
            let summary = reading.watch(move |shown| {
                sweep::sweeps(&shown.report).get(index).map(|sweep| sweep.summary()).unwrap_or_default()
            });
            vec![chart(draw), live_paragraph("finding", summary)]
        };
        let names = memo(|| RATES.map(|rate| rate.map_or("Automatic".into(), Rate::unit)).to_vec());
        section(
            "Sweeps",
            vec![
                choice("Rate", names, chosen.into(), Callback::new(move |index| chosen.set(index))),
                panels(count, Box::new(panel)),
                live_paragraph(
                    "muted small",
                    reading.watch(|shown| sweep::ceilings(&shown.report).unwrap_or_default()),
                ),
            ],
        )
    })
}

pub fn trade_offs(reading: Reading) -> AnyView {
    let count = reading.watch(|shown| trade_off::trade_offs(&shown.report).len());
    when(memo(move || count.get() > 0), move || {
        let typed = RwSignal::new(DEFAULT_BUDGET_PERCENT.to_string());
        let budget = move || trade_off::parse_budget(&typed.read());
        let panel = move |index: usize| {
            let draw = move |width| {
                let shown = reading.shown.get();
                Some(trade_off::trade_offs(&shown.report).get(index)?.chart(&shown, budget().ok(), width))
            };
            let advice = reading.watch(move |shown| {
                let group = trade_off::trade_offs(&shown.report).into_iter().nth(index).zip(budget().ok());
                group.map(|(group, budget)| group.advice(budget, &shown.report.rule())).unwrap_or_default()
            });
            vec![chart(draw), live_paragraph("finding", advice)]
        };
        let field = view! {
            <label class="control budget">
                <span>"Error budget (%)"</span>
                <input
                    id="error-budget"
                    inputmode="decimal"
                    value=DEFAULT_BUDGET_PERCENT
                    aria-invalid=move || budget().is_err().to_string()
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                <span class="problem" role="status">{move || budget().err()}</span>
            </label>
        };
        section(
            "Time, error and bytes",
            vec![
                field.into_any(),
                panels(count, Box::new(panel)),
                caption(
                    "Lower left is better. Error is the RMS of the difference from the f64 answer, over that \
                 answer's RMS: 1% is an SNR of 40 dB. Wrong answers are left out.",
                ),
            ],
        )
    })
}

pub fn totals(reading: Reading) -> AnyView {
    // Until every layer is in, a sum would only say which contender has got furthest.
    let is_ready = reading
        .watch(|shown| !shown.running && shown.report.shows_totals() && !shown.report.totals.is_empty());
    when(is_ready, move || {
        section(
            "Totals",
            vec![
                caption(words::TOTALS_CAPTION),
                live_table(reading.watch(|shown| TextTable::of_totals(&shown.report)), "Totals".into()),
                chart(move |width| totals::chart(&reading.shown.get(), width)),
            ],
        )
    })
}

pub fn stability(reading: Reading) -> AnyView {
    when(reading.watch(|shown| !shown.report.stability.is_empty()), move || {
        let names = reading
            .watch(|shown| Vec::from_iter(stability::trials(&shown.report).iter().map(|it| it.name())));
        let picked = RwSignal::new(None::<usize>);
        let chosen = reading.watch(move |shown| {
            let trials = stability::trials(&shown.report);
            let picked = picked.get().filter(|&index| index < trials.len());
            picked.or_else(|| trials.iter().position(|it| it.has_failure())).unwrap_or(0)
        });
        let curves = Curve::ALL.map(|curve| {
            chart(move |width| {
                let shown = reading.shown.get();
                Some(stability::trials(&shown.report).get(chosen.get())?.chart(&shown, curve, width))
            })
        });
        let pick = Callback::new(move |index| picked.set(Some(index)));
        section(
            "Optimizer stability",
            vec![
                when(memo(move || !names.read().is_empty()), move || {
                    choice("Curves of", names, chosen.into(), pick)
                }),
                block("chart-grid small-charts", curves.into()),
                live_table(
                    reading.watch(|shown| TextTable::of_stability(&shown.report)),
                    "Stability runs".into(),
                ),
            ],
        )
    })
}

pub fn environment(reading: Reading) -> AnyView {
    let facts = reading.watch(|shown| words::environment(&shown.report.environment));
    section("Environment", vec![live(move || block("runs", vec![fact_list(facts.get())]))])
}
