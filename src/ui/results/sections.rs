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

#[component]
pub fn Sweeps(reading: Reading) -> AnyView {
    const RATES: [Option<Rate>; 3] = [None, Some(Rate::Arithmetic), Some(Rate::Memory)];
    let count = reading.watch(|view| sweep::sweeps(view.report).len());
    when(memo(move || count.get() > 0), move || {
        let chosen = RwSignal::new(0);
        let panel = move |index: usize| {
            let draw = move |width| {
                reading.with_view(|view| {
                    let sweep = sweep::sweeps(view.report).into_iter().nth(index)?;
                    Some(sweep.chart(
                        view,
                        RATES[chosen.get()].unwrap_or_else(|| sweep.natural_rate()),
                        width,
                    ))
                })
            };
            let summary = reading.watch(move |view| {
                sweep::sweeps(view.report).get(index).map(|sweep| sweep.summary()).unwrap_or_default()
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
                    reading.watch(|view| sweep::ceilings(view.report).unwrap_or_default()),
                ),
            ],
        )
    })
}

#[component]
pub fn TradeOffs(reading: Reading) -> AnyView {
    let count = reading.watch(|view| trade_off::trade_offs(view.report).len());
    when(memo(move || count.get() > 0), move || {
        let typed = RwSignal::new(DEFAULT_BUDGET_PERCENT.to_string());
        let budget = move || trade_off::parse_budget(&typed.read());
        let panel = move |index: usize| {
            let draw = move |width| {
                reading.with_view(|view| {
                    Some(trade_off::trade_offs(view.report).get(index)?.chart(budget().ok(), width))
                })
            };
            let advice = reading.watch(move |view| {
                let group = trade_off::trade_offs(view.report).into_iter().nth(index).zip(budget().ok());
                group.map(|(group, budget)| group.advice(budget)).unwrap_or_default()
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

#[component]
pub fn Totals(reading: Reading) -> AnyView {
    let is_ready = reading.watch(|view| view.report.shows_totals());
    when(is_ready, move || {
        section(
            "Totals",
            vec![
                caption(words::TOTALS_CAPTION),
                live_table(reading.watch(TextTable::of_totals), "Totals".into()),
                chart(move |width| reading.with_view(|view| totals::chart(view, width))),
                left_out(reading),
            ],
        )
    })
}

fn left_out(reading: Reading) -> AnyView {
    let parts = reading.watch(|view| {
        TextTable::new(
            &[("Left out of the model", false)],
            words::left_out(view.report).into_iter().map(|line| vec![line]),
        )
    });
    when(memo(move || !parts.read().rows.is_empty()), move || {
        live_table(parts, "Left out of the model".into())
    })
}

#[component]
pub fn Stability(reading: Reading) -> AnyView {
    when(reading.watch(|view| !view.report.stability.is_empty()), move || {
        let names =
            reading.watch(|view| Vec::from_iter(stability::trials(view.report).iter().map(|it| it.name())));
        let picked = RwSignal::new(None::<usize>);
        let chosen = reading.watch(move |view| {
            let trials = stability::trials(view.report);
            let picked = picked.get().filter(|&index| index < trials.len());
            picked.or_else(|| trials.iter().position(|it| it.has_failure())).unwrap_or(0)
        });
        let curves = Curve::ALL.map(|curve| {
            chart(move |width| {
                reading.with_view(|view| {
                    Some(stability::trials(view.report).get(chosen.get())?.chart(view, curve, width))
                })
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
                    reading.watch(|view| TextTable::of_stability(view.report)),
                    "Stability runs".into(),
                ),
            ],
        )
    })
}

#[component]
pub fn Environment(reading: Reading) -> AnyView {
    let facts = reading.watch(|view| words::conditions(view.report));
    section("Environment", vec![live(move || block("runs", vec![fact_list(facts.get())]))])
}
