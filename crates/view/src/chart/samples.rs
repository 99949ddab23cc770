//! The evidence behind one row: its samples, beside the baseline's.

use tensormark_report::Row;
use tensormark_report::stats::quantile;

use super::plot::Axis;
use super::rows::time_ns;
use super::text::LINE;
use super::{Anchor, Chart, Ink, Scale, Stroke, Style};
use crate::words;

/// A run takes far fewer; a file may claim any number.
const MOST_SAMPLES: usize = 1_000;

/// One side of a comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub style: Style,
    pub samples_ns: Vec<f64>,
}

impl Series {
    pub fn new(name: &str, style: Style, samples_ns: impl IntoIterator<Item = f64>) -> Self {
        let samples_ns = samples_ns.into_iter().take(MOST_SAMPLES).collect();
        Self { name: name.into(), style, samples_ns }
    }

    /// The baseline's and this row's, of those that are ok. Empty if the row is not.
    pub fn of_row(row: Row) -> Vec<Self> {
        let is_side =
            |side: &Row| (side.is_baseline() || side.contender == row.contender) && time_ns(*side).is_some();
        let series = |side: Row| {
            Self::new(
                &side.result().contender,
                Style::series(side.contender),
                side.result().ok_samples().iter().copied(),
            )
        };
        row.view
            .rows_of(row.case)
            .filter(|side| time_ns(row).is_some() && is_side(side))
            .map(series)
            .collect()
    }
}

fn all_samples(sides: &[Series]) -> Option<Vec<f64>> {
    let all: Vec<f64> = sides.iter().flat_map(|side| side.samples_ns.iter().copied()).collect();
    (!all.is_empty()).then_some(all)
}

/// Shows drift, and noise that both sides share.
pub fn run_order(sides: &[Series], width: f64) -> Option<Chart> {
    let y = Axis::time("Time per call", Scale::linear, &all_samples(sides)?);
    let x = Axis::count("Sample", 1.0, sides.iter().map(|side| side.samples_ns.len()).max()?);
    let mut chart = Chart::new("Samples in run order", width);
    let plot = chart.plot(&x, &y, 130.0);
    for side in sides {
        let mut points = Vec::new();
        for (sample, &ns) in (1..).zip(&side.samples_ns) {
            let at = plot.place(f64::from(sample), ns);
            chart.marker(at, side.style);
            chart.spot(at, format!("{}, sample {sample}\n{}", side.name, words::duration(ns)));
            points.push(at);
        }
        chart.line(&points, side.style.ink, Stroke::Thin);
    }
    chart.legend(sides.iter().map(|side| (Some(side.style), side.name.clone())).collect());
    Some(chart)
}

/// A box from the first quartile to the third, over every sample.
pub fn distribution(sides: &[Series], width: f64) -> Option<Chart> {
    const PITCH: f64 = LINE + 48.0;
    let axis = Axis::time("Time per call", Scale::linear, &all_samples(sides)?);
    let mut chart = Chart::new("Distribution", width);
    let bottom = PITCH * sides.len() as f64;
    let x = chart.x_axis(&axis, (8.0, bottom - 4.0), (chart.width - 8.0, bottom));
    for (index, side) in sides.iter().enumerate().filter(|(_, side)| !side.samples_ns.is_empty()) {
        let (y, ink) = (PITCH * index as f64 + LINE + 12.0, side.style.ink);
        chart.label((0.0, y - 22.0), &side.name, chart.width, Anchor::Start, Ink::Text);
        let times = [0.0, 0.25, 0.5, 0.75, 1.0].map(|share| quantile(side.samples_ns.iter().copied(), share));
        let [least, first, median, third, most] = times.map(|ns| x.place(ns));
        chart.line(&[(least, y), (most, y)], ink, Stroke::Thin);
        chart.area((first, y - 9.0), (third, y + 9.0), ink, 0.35);
        chart.line(&[(median, y - 9.0), (median, y + 9.0)], ink, Stroke::Thick);
        for &ns in &side.samples_ns {
            chart.line(&[(x.place(ns), y + 14.0), (x.place(ns), y + 24.0)], ink, Stroke::Thin);
        }
        let [least, first, middle, third, most] = times.map(words::duration);
        let text = format!(
            "{}\nmedian {middle}\nmiddle half {first} to {third}\nrange {least} to {most}",
            side.name
        );
        chart.spot((median, y), text);
    }
    chart.notes(vec!["box: middle half".into(), "ticks: samples".into()]);
    Some(chart)
}

/// What a user waits for before the browser has optimized the code.
pub fn first_call(row: Row, width: f64) -> Option<Chart> {
    const PITCH: f64 = LINE + 32.0;
    let (first, steady) = (row.result().first_call_ns?, time_ns(row)?.estimate);
    let mut chart = Chart::new("First call and steady time", width);
    let axis = Axis::time("Time per call", Scale::linear, &[0.0, first, steady]);
    let x = chart.x_axis(&axis, (0.0, 2.0 * PITCH - 4.0), (chart.width - 8.0, 2.0 * PITCH));
    let factor = words::significant(first / steady, 2);
    let bars = [
        (0.0, first, format!("First call: {}, {factor}× a typical one", words::duration(first))),
        (PITCH, steady, format!("Typical call: {}", words::duration(steady))),
    ];
    for (top, ns, label) in bars {
        chart.label((0.0, top + LINE / 2.0), &label, chart.width, Anchor::Start, Ink::Text);
        let end = x.place(ns).max(1.0);
        chart.area((0.0, top + LINE), (end, top + LINE + 20.0), Style::series(row.contender).ink, 0.5);
        chart.spot((end, top + LINE + 10.0), label);
    }
    Some(chart)
}
