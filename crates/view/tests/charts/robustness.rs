//! Any report that opens can be drawn, inside its frame.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tensormark_protocol::Ceilings;
use tensormark_report::{ContenderResult, Report, ReportView};
use tensormark_view::chart::listing::{Listing, RowText};
use tensormark_view::chart::samples::{self, Series};
use tensormark_view::chart::stability::{self, Curve};
use tensormark_view::chart::sweep::{self, Rate};
use tensormark_view::chart::{Chart, Mark, facts, forest, side_by_side, totals, trade_off};

use crate::meaning::{SWEEP, with_trial};
use crate::reports::{ABC, forest_of, lossy, report, wrong};

const WIDTH: f64 = 300.0;

const LAYERS: &str =
    "cases = [{ op = 'relu', inputs = [[8]] }, { op = 'matmul', inputs = [[1, 32], [32, 32]] }]";

fn rich_report(cases: &str) -> Report {
    let first = ContenderResult { first_call_ns: Some(5e6), cast_share: Some(0.3), ..lossy(2.0, 60.0, 10) };
    let results =
        vec![[lossy(1.0, f64::INFINITY, 20), first.clone(), wrong()], [lossy(3.0, 99.0, 20), first, wrong()]];
    let mut report = with_trial(report(ABC, cases, results), vec![1.0, 0.0, 1e9]);
    report.cases[1].results.iter_mut().for_each(|result| result.comparison = None);
    // Fewer of an old report's values are checked when it opens.
    report.method = 1;
    report.environment.ceilings = Some(Ceilings { gflop_per_s: 40.0, gb_per_s: 12.5 });
    report
}

/// Works out all that the page would, and gives its charts.
fn show(view: ReportView) -> Vec<Chart> {
    let report = view.report;
    let mut charts =
        Vec::from_iter([forest_of(view, WIDTH), totals::chart(view, WIDTH)].into_iter().flatten());
    for sweep in sweep::sweeps(report) {
        drop((sweep.summary(), sweep.natural_rate(), sweep::ceilings(report)));
        charts.extend([Rate::Arithmetic, Rate::Memory].map(|rate| sweep.chart(view, rate, WIDTH)));
    }
    for group in trade_off::trade_offs(report) {
        drop(group.advice(0.01));
        charts.push(group.chart(Some(0.0), WIDTH));
    }
    for trials in stability::trials(report) {
        charts.extend(Curve::ALL.map(|curve| trials.chart(view, curve, WIDTH)));
    }
    for row in report.rows().take(3) {
        let sides = Series::of_row(row);
        let drawn = [samples::run_order(&sides, WIDTH), samples::distribution(&sides, WIDTH)];
        charts.extend(drawn.into_iter().flatten().chain(samples::first_call(row, WIDTH)));
        drop((
            RowText::new(
                row,
                &tensormark_view::table::columns(report),
                tensormark_view::table::time_unit(report),
            ),
            facts::of_row(row),
        ));
        drop(
            row.result()
                .comparison
                .as_ref()
                .map(|it| (facts::of_comparison(it), facts::comparison_tables(it))),
        );
    }
    let mut listing = Listing::default();
    for column in tensormark_view::table::columns(report) {
        listing.cycle_sort(column);
        assert_eq!(listing.rows(view).len(), report.rows().count());
    }
    drop((forest::geometric_means(view), side_by_side::pair(report, report)));
    charts
}

fn assert_inside(chart: &Chart, context: &str) {
    let points = |mark: &Mark| match mark {
        Mark::Line { points, .. } => points.clone(),
        Mark::Area { from, to, .. } => vec![*from, *to],
        Mark::Marker { at, .. } | Mark::Text { at, .. } => vec![*at],
    };
    for (x, y) in chart.marks.iter().flat_map(points).chain(chart.spots.iter().map(|spot| spot.at)) {
        let is_inside = (0.0..=chart.width).contains(&x) && (0.0..=chart.height).contains(&y);
        assert!(is_inside, "{context}: ({x}, {y}) is outside {}", chart.title);
    }
}

/// Visits every field, at any depth, after what it holds.
fn each_field(value: &mut Value, visit: &mut dyn FnMut(&str, &mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_field(item, visit)),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| {
            each_field(field, visit);
            visit(key, field);
        }),
        _ => {}
    }
}

#[test]
fn an_extreme_value_in_every_field_of_one_name_breaks_no_chart() {
    for cases in [LAYERS, &SWEEP.replace("8, 1, 2, 4", "8, 1")] {
        show_with_extreme_values(&rich_report(cases));
    }
}

fn show_with_extreme_values(report: &Report) {
    let mut rich = serde_json::to_value(report).unwrap();
    let mut keys = BTreeSet::new();
    each_field(&mut rich, &mut |key, value| keys.extend((!value.is_null()).then(|| key.to_string())));
    let odd =
        json!([0, -1e308, 5e-324, 1e308, u64::MAX, "nan", "inf", null, [], [0], [u64::MAX, 1], ["nan"]]);
    let mut opened = 0;
    for (key, odd) in keys.iter().flat_map(|key| odd.as_array().unwrap().iter().map(move |odd| (key, odd))) {
        let mut changed = rich.clone();
        each_field(&mut changed, &mut |name, value| {
            *value = if name == key { odd.clone() } else { value.take() }
        });
        let Ok(report) = Report::parse(&changed.to_string()) else { continue };
        opened += 1;
        for chart in show(report.view()) {
            assert_inside(&chart, &format!("{key} = {odd}"));
        }
    }
    assert!(opened > 200, "only {opened} reports opened");
}

#[test]
fn every_stage_of_a_run_can_be_drawn_against_any_baseline() {
    let mut lone = rich_report(SWEEP);
    lone.suite.contenders.truncate(1);
    lone.totals.truncate(1);
    lone.cases.iter_mut().for_each(|case| case.results.truncate(1));
    let one_sample = ContenderResult { samples_ns: vec![0.001], ..lossy(1.0, 9.0, 0) };
    let early = report(ABC, SWEEP, vec![[one_sample.clone(), one_sample]]);
    for mut report in [rich_report(SWEEP), lone, early, report::<0>(ABC, SWEEP, Vec::new())] {
        report.running = true;
        for baseline in 0..3 {
            let charts = show(ReportView::new(&report, baseline));
            assert!(charts.len() > 2);
            charts.iter().for_each(|chart| assert_inside(chart, &format!("baseline {baseline}")));
        }
    }
}
