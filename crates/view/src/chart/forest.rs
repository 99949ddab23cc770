//! Every ratio with its interval, on one log axis.

use std::collections::BTreeSet;
use tensormark_report::ReportView;
use tensormark_report::Row;
use tensormark_report::stats::{Interval, Judgement};

use super::listing::RowId;
use super::plot::Axis;

use super::text::{self, LINE};
use super::{Anchor, Chart, Ink, Scale, Stroke, Style};
use crate::table::TextTable;
use crate::words;

/// From this width, cases and verdicts get columns of their own.
const WIDE: f64 = 760.0;
const VERDICT_COLUMN: f64 = 216.0;
const GUTTER: f64 = 10.0;
const CASE_GAP: f64 = 8.0;
/// An early interval can span many decades. Past this factor it runs off the axis.
const WIDEST_REACH: f64 = 3.0;

/// None if there is nothing to compare.
pub fn chart(view: ReportView, ids: &[RowId], width: f64) -> Option<Chart> {
    let rows: Vec<Row> = ids.iter().filter_map(|&id| id.row(view)).filter(|row| !row.is_baseline()).collect();
    let baseline = &rows.first()?.baseline().result().contender;
    let may_get_times = view.report.running && !view.report.answers_only;
    if !may_get_times && rows.iter().all(|&row| row.judgement().is_none()) {
        return None;
    }
    let mut chart = Chart::new(format!("Time against {baseline}"), width);
    let layout = Layout::new(&rows, chart.width);
    let Layout { left, right, case_line, name_line, .. } = layout;
    let cases: Vec<&[Row]> = rows.chunk_by(|a, b| std::ptr::eq(a.case, b.case)).collect();
    let bottom = LINE + (name_line + LINE) * rows.len() as f64 + (case_line + CASE_GAP) * cases.len() as f64;
    let margin = margin(view);
    let axis = Axis::new(format!("Time over {baseline}'s (log scale)"), scale(&rows, margin));
    let x = chart.x_axis(&axis, (left, bottom), (right, bottom));
    let half = (right - left) / 2.0;
    chart.label((left, LINE / 2.0), "← faster", half, Anchor::Start, Ink::Faster);
    chart.label((right, LINE / 2.0), "slower →", half, Anchor::End, Ink::Slower);

    let mut top = LINE;
    for case in cases {
        top = draw_case(&mut chart, view, case, &layout, &x, top);
    }
    chart.legend(legend(&rows));
    chart.notes(vec![format!("shaded: within the {}% margin", view.report.suite.margin_percent)]);
    Some(chart)
}

/// A name with no room for a column gets a line of its own.
#[derive(Clone, Copy)]
struct Layout {
    /// Where the contenders' names start.
    names: f64,
    /// The ends of the axis.
    left: f64,
    right: f64,
    /// The heights of those lines, or 0.
    case_line: f64,
    name_line: f64,
}

impl Layout {
    fn new(rows: &[Row], width: f64) -> Self {
        let cases = rows.iter().map(|row| text::width(&row.case.name) * text::BOLD).fold(0.0, f64::max);
        let contenders = rows.iter().map(|row| text::width(&words::label(row.result()))).fold(0.0, f64::max);
        let narrow = Self {
            names: 0.0,
            left: contenders + GUTTER,
            right: width - 8.0,
            case_line: LINE,
            name_line: 0.0,
        };
        if width >= WIDE {
            let names = cases.min(width * 0.27) + GUTTER;
            let left = names + contenders.min(width * 0.2) + GUTTER;
            Self { names, left, right: width - VERDICT_COLUMN, case_line: 0.0, name_line: 0.0 }
        } else if contenders > width * 0.45 {
            Self { left: 8.0, name_line: 16.0, ..narrow }
        } else {
            narrow
        }
    }
}

/// Gives the level at which the case ends.
fn draw_case(chart: &mut Chart, view: ReportView, rows: &[Row], layout: &Layout, x: &Scale, top: f64) -> f64 {
    let Layout { names, left, case_line, name_line, .. } = *layout;
    let margin = margin(view);
    let bottom = top + case_line + CASE_GAP + (name_line + LINE) * rows.len() as f64;
    chart.line(&[(0.0, top), (chart.width, top)], Ink::Grid, Stroke::Thin);
    let room = if case_line > 0.0 { chart.width } else { names - GUTTER };
    chart.heading((0.0, top + (CASE_GAP + LINE) / 2.0), &rows[0].case.name, room);
    if name_line == 0.0 {
        guides(chart, x, margin, top + case_line, bottom);
    }
    let mut y = top + case_line + CASE_GAP / 2.0;
    for &row in rows {
        let (level, name) = (y + name_line + LINE / 2.0, &words::label(row.result()));
        if name_line == 0.0 {
            chart.label((names, level), name, left - names - GUTTER, Anchor::Start, Ink::Text);
        } else {
            chart.label((names, y + name_line / 2.0), name, chart.width, Anchor::Start, Ink::Text);
            guides(chart, x, margin, y + name_line, y + name_line + LINE);
        }
        draw_row(chart, row, x, level);
        y += name_line + LINE;
    }
    bottom
}

/// Such as 1.02.
fn margin(view: ReportView) -> f64 {
    1.0 + view.report.suite.margin_percent / 100.0
}

fn scale(rows: &[Row], margin: f64) -> Scale {
    let mut values = vec![1.0 / (margin * 1.1), margin * 1.1];
    for Interval { estimate, lower, upper } in rows.iter().filter_map(|row| Some(row.judgement()?.ratio)) {
        values.extend([estimate, lower.max(estimate / WIDEST_REACH), upper.min(estimate * WIDEST_REACH)]);
    }
    Scale::log(&values)
}

/// The grid, the margin's band and the line at 1.
fn guides(chart: &mut Chart, x: &Scale, margin: f64, top: f64, bottom: f64) {
    for tick in x.ticks(Axis::X_SPACING) {
        chart.line(&[(x.place(tick), top), (x.place(tick), bottom)], Ink::Grid, Stroke::Thin);
    }
    chart.area((x.place(1.0 / margin), top), (x.place(margin), bottom), Ink::Neutral, 0.22);
    chart.line(&[(x.place(1.0), top), (x.place(1.0), bottom)], Ink::Neutral, Stroke::Thin);
}

fn draw_row(chart: &mut Chart, row: Row, x: &Scale, level: f64) {
    let (left, right) = x.pixels();
    let outcome = words::outcome(row);
    let wide = chart.width >= WIDE;
    if wide {
        let ink = if row.judgement().is_some() { Ink::Text } else { Ink::Muted };
        chart.label((right + 10.0, level), &outcome, VERDICT_COLUMN - 10.0, Anchor::Start, ink);
    }
    let Some(Judgement { verdict, ratio }) = row.judgement() else {
        if !wide {
            let one = x.place(1.0);
            let (start, anchor) =
                if one - left > right - one { (one - 8.0, Anchor::End) } else { (one + 8.0, Anchor::Start) };
            chart.label((start, level), &outcome, (right - left) / 2.0 + 8.0, anchor, Ink::Muted);
        }
        return;
    };
    let style = Style::verdict(verdict);
    let at = (x.place(ratio.estimate), level);
    chart.interval(x, ratio, level, style.ink, Stroke::Thick);
    chart.marker(at, style);
    let (case, contender) = (&row.case.name, words::label(row.result()));
    chart.spot(at, format!("{contender} on {case}\n{outcome}\ntime ratio {}", words::interval(ratio)));
}

fn legend(rows: &[Row]) -> Vec<(Option<Style>, String)> {
    let kinds: BTreeSet<_> =
        rows.iter().filter_map(|&row| Some((row.judgement()?.verdict, words::kind(row)))).collect();
    kinds.into_iter().map(|(verdict, kind)| (Some(Style::verdict(verdict)), kind.into())).collect()
}

/// Each contender's geometric mean of time ratios, over every case that has one. Its bounds are the
/// means of the rows' bounds, so they hold whenever those do.
pub fn geometric_means(view: ReportView) -> TextTable {
    let cases = &view.report.cases;
    let row = |(contender, name): (usize, String)| {
        let ratios = || cases.iter().map(|case| (case, Row { view, case, contender }.judgement()));
        let known: Vec<Interval> = ratios().filter_map(|(_, ratio)| Some(ratio?.ratio)).collect();
        let left_out: Vec<&str> =
            ratios().filter(|(_, it)| it.is_none()).map(|(case, _)| &*case.name).collect();
        let mean = |part: fn(&Interval) -> f64| {
            (known.iter().map(|ratio| part(ratio).ln()).sum::<f64>() / known.len() as f64).exp()
        };
        let mean = Interval {
            estimate: mean(|it| it.estimate),
            lower: mean(|it| it.lower),
            upper: mean(|it| it.upper),
        };
        let mean = if known.is_empty() { "none".into() } else { words::interval(mean) };
        vec![name, mean, words::list(&left_out)]
    };
    let rows = view
        .report
        .contenders()
        .into_iter()
        .enumerate()
        .filter(|&(place, _)| place != view.baseline())
        .map(row);
    TextTable::new(&[("Contender", false), ("Mean time ratio", true), ("Leaves out", false)], rows)
}
