//! Where each contender's total goes, layer by layer.

use super::Style;
use tensormark_report::CaseReport;
use tensormark_report::Report;
use tensormark_report::ReportView;
use tensormark_report::Row;

use super::plot::Axis;
use super::rows::time_ns;
use super::text::{self, LINE};
use super::{Anchor, Chart, Ink, Scale, Stroke};
use crate::words;

/// Lighter layers than these share one segment.
const MOST_SEGMENTS: usize = 12;
const BAR: f64 = 24.0;
const PITCH: f64 = LINE + BAR + 16.0;

/// The same layers in every bar.
struct Segment {
    name: String,
    /// Per contender.
    ns: Vec<f64>,
}

/// None until something has been timed.
pub fn chart(view: ReportView, width: f64) -> Option<Chart> {
    let report = view.report;
    let segments = segments(report);
    let sum = |contender: usize| segments.iter().map(|segment| segment.ns[contender]).sum::<f64>();
    let sums: Vec<f64> = (0..report.totals.len()).map(sum).collect();
    let longest = sums.iter().copied().reduce(f64::max).filter(|&ns| ns > 0.0)?;
    let uppers = report.totals.iter().filter_map(|total| Some(total.time_ns?.upper.min(longest * 1.25)));
    let times: Vec<f64> = uppers.chain([0.0, longest]).collect();

    let mut chart = Chart::new("Where the time goes", width);
    let bottom = PITCH * sums.len() as f64;
    let axis = Axis::time("Sum of layers", Scale::linear, &times);
    let x = chart.x_axis(&axis, (0.0, bottom - 4.0), (chart.width - 8.0, bottom));
    for (bar, contender) in view.contenders().enumerate() {
        let (total, name) = (&report.totals[contender], words::total_label(report, contender));
        let (top, ink) = (PITCH * bar as f64 + LINE, Style::series(contender).ink);
        let mut summary =
            if sums[contender] > 0.0 { words::duration(sums[contender]) } else { "no time".into() };
        if !total.missing.is_empty() {
            summary += &format!(", without {}", words::counted(total.missing.len(), "layer"));
        }
        let room = (chart.width - text::width(&summary) - 10.0).clamp(0.0, text::width(&name) * text::BOLD);
        chart.heading((0.0, top - LINE / 2.0), &name, room);
        chart.label(
            (room + 10.0, top - LINE / 2.0),
            &summary,
            chart.width - room - 10.0,
            Anchor::Start,
            Ink::Text,
        );

        let mut before = 0.0;
        for (index, segment) in segments.iter().enumerate().filter(|(_, it)| it.ns[contender] > 0.0) {
            let ns = segment.ns[contender];
            let (from, to) = (x.place(before), x.place(before + ns));
            let (middle, number) = (((from + to) / 2.0, top + BAR / 2.0), (index + 1).to_string());
            let gap = ((to - from) / 4.0).min(1.0);
            chart.area((from, top), (to - gap, top + BAR), ink, [0.5, 0.28][index % 2]);
            if to - from >= text::width(&number) + 4.0 {
                chart.label(middle, &number, to - from, Anchor::Middle, Ink::Text);
            }
            let (time, share) = (words::duration(ns), text::percent(ns / sums[contender]));
            chart.spot(middle, format!("{name} on {}\n{time}, {share} of its sum", segment.name));
            before += ns;
        }
        if let Some(time) = total.time_ns {
            let y = top + BAR + 6.0;
            chart.interval(&x, time, y, Ink::Text, Stroke::Thin);
            for end in [time.lower, time.upper].into_iter().filter(|&ns| x.holds(ns)).map(|ns| x.place(ns)) {
                chart.line(&[(end, y - 3.0), (end, y + 3.0)], Ink::Text, Stroke::Thin);
            }
        }
    }
    let key = |(index, segment): (usize, &Segment)| (None, format!("{}: {}", index + 1, segment.name));
    chart.legend(segments.iter().enumerate().map(key).collect());
    chart.notes(vec!["line under a bar: its interval".into()]);
    Some(chart)
}

/// The heaviest layers in the suite's order, then the rest as one.
fn segments(report: &Report) -> Vec<Segment> {
    let cases = &report.cases;
    let weighted = |row: Row| time_ns(row).and(row.case.weighted_ns(row.contender)).unwrap_or(0.0);
    let segment = |case: &CaseReport| Segment {
        name: if case.count() > 1 { format!("{} ×{}", case.name, case.count()) } else { case.name.clone() },
        ns: report.view().rows_of(case).map(weighted).collect(),
    };
    let all: Vec<Segment> = cases.iter().map(segment).collect();
    if all.len() <= MOST_SEGMENTS {
        return all;
    }
    let weight = |segment: &Segment| segment.ns.iter().sum::<f64>();
    let mut weights: Vec<f64> = all.iter().map(weight).collect();
    weights.sort_unstable_by(f64::total_cmp);
    let heaviest_left_out = weights[all.len() - MOST_SEGMENTS];
    let (mut kept, rest): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| weight(it) > heaviest_left_out);
    let ns = (0..cases[0].results.len()).map(|contender| rest.iter().map(|it| it.ns[contender]).sum());
    kept.push(Segment { name: words::counted(rest.len(), "other layer"), ns: ns.collect() });
    kept
}
