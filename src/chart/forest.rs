//! Every ratio with its interval, on one log axis.

use super::listing::RowId;
use super::plot::Axis;
use super::shown::ratio;
use super::text::{self, LINE};
use super::{Anchor, Chart, Ink, Scale, Shown, Stroke, Style};
use crate::report::table::{Row, TextTable};
use crate::report::words;
use crate::stats::{Interval, Verdict};

/// From this width, cases and verdicts get columns of their own.
const WIDE: f64 = 720.0;
const VERDICT_COLUMN: f64 = 190.0;
const CASE_GAP: f64 = 8.0;
/// An early interval can span many decades. Past this factor it runs off the axis.
const WIDEST_REACH: f64 = 3.0;

/// None if there is nothing to compare.
pub fn chart(shown: &Shown, ids: &[RowId], width: f64) -> Option<Chart> {
    let rows: Vec<Row> = ids.iter().filter_map(|&id| shown.row(id)).filter(|row| row.contender > 0).collect();
    let baseline = &rows.first()?.case.results[0].contender;
    if !shown.running && rows.iter().all(|&row| ratio(row).is_none()) {
        return None;
    }
    let mut chart = Chart::new(format!("Time against {baseline}"), width);
    let wide = chart.width >= WIDE;
    let column = |share: f64, text_width: fn(&Row) -> f64| {
        rows.iter().map(text_width).fold(0.0, f64::max).min(chart.width * share) + 10.0
    };
    let names_at = if wide { column(0.27, |row| text::width(&row.case.name) * text::BOLD) } else { 0.0 };
    let left = names_at + column(if wide { 0.2 } else { 0.36 }, |row| text::width(&row.result().contender));
    let right = chart.width - if wide { VERDICT_COLUMN } else { 8.0 };

    let cases: Vec<&[Row]> = rows.chunk_by(|a, b| std::ptr::eq(a.case, b.case)).collect();
    let heading = if wide { 0.0 } else { LINE };
    let bottom = LINE * (1 + rows.len()) as f64 + (heading + CASE_GAP) * cases.len() as f64;
    let margin = 1.0 + shown.report.suite.margin_percent / 100.0;
    let axis = Axis::new(format!("Time over {baseline}'s (log scale)"), scale(&rows, margin));
    let x = chart.x_axis(&axis, (left, bottom), (right, bottom));
    let half = (right - left) / 2.0;
    chart.label((left, LINE / 2.0), "← faster", half, Anchor::Start, Ink::Faster);
    chart.label((right, LINE / 2.0), "slower →", half, Anchor::End, Ink::Slower);

    let mut y = LINE;
    for case in cases {
        chart.line(&[(0.0, y), (chart.width, y)], Ink::Grid, Stroke::Thin);
        let room = if wide { names_at - 10.0 } else { chart.width };
        chart.heading((0.0, y + (CASE_GAP + LINE) / 2.0), &case[0].case.name, room);
        let end = y + heading + CASE_GAP + LINE * case.len() as f64;
        guides(&mut chart, &x, margin, y + heading, end);
        y += heading + CASE_GAP / 2.0;
        for &row in case {
            let level = y + LINE / 2.0;
            chart.label(
                (names_at, level),
                &row.result().contender,
                left - names_at - 10.0,
                Anchor::Start,
                Ink::Text,
            );
            draw_row(&mut chart, shown, row, &x, level);
            y += LINE;
        }
        y = end;
    }
    chart.legend(legend(shown, &rows));
    Some(chart)
}

fn scale(rows: &[Row], margin: f64) -> Scale {
    let mut values = vec![1.0 / (margin * 1.1), margin * 1.1];
    for (_, Interval { estimate, lower, upper }) in rows.iter().filter_map(|&row| ratio(row)) {
        values.extend([estimate, lower.max(estimate / WIDEST_REACH), upper.min(estimate * WIDEST_REACH)]);
    }
    Scale::log(&values)
}

/// The grid, the margin's band and the line at 1, behind one case's rows.
fn guides(chart: &mut Chart, x: &Scale, margin: f64, top: f64, bottom: f64) {
    for tick in x.ticks(Axis::X_SPACING) {
        chart.line(&[(x.place(tick), top), (x.place(tick), bottom)], Ink::Grid, Stroke::Thin);
    }
    chart.area((x.place(1.0 / margin), top), (x.place(margin), bottom), Ink::Neutral, 0.22);
    chart.line(&[(x.place(1.0), top), (x.place(1.0), bottom)], Ink::Neutral, Stroke::Thin);
}

fn draw_row(chart: &mut Chart, shown: &Shown, row: Row, x: &Scale, level: f64) {
    let (left, right) = x.pixels();
    let outcome = shown.outcome(row);
    let wide = chart.width >= WIDE;
    if wide {
        let ink = if ratio(row).is_some() { Ink::Text } else { Ink::Muted };
        chart.label((right + 10.0, level), &outcome, VERDICT_COLUMN - 10.0, Anchor::Start, ink);
    }
    let Some((verdict, ratio)) = ratio(row) else {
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
    chart.line(&[(x.place(ratio.lower), level), (x.place(ratio.upper), level)], style.ink, Stroke::Thick);
    chart.marker(at, style);
    let (case, contender) = (&row.case.name, &row.result().contender);
    chart.spot(at, format!("{contender} on {case}\n{outcome}\ntime ratio {}", words::interval(ratio)));
}

fn legend(shown: &Shown, rows: &[Row]) -> Vec<(Option<Style>, String)> {
    let verdicts = [Verdict::Faster, Verdict::Slower, Verdict::Equivalent, Verdict::Undecided].into_iter();
    verdicts
        .filter(|&verdict| rows.iter().any(|&row| ratio(row).is_some_and(|(it, _)| it == verdict)))
        .map(|verdict| (Some(Style::verdict(verdict)), shown.word(verdict.name()).into()))
        .chain([(None, format!("shaded: within the {}% margin", shown.report.suite.margin_percent))])
        .collect()
}

/// Each contender's geometric mean of time ratios, over every case that has one. Its bounds are the
/// means of the rows' bounds, so they hold whenever those do.
pub fn geometric_means(shown: &Shown) -> TextTable {
    let cases = &shown.report.cases;
    let row = |(contender, name): (usize, String)| {
        let ratios = || cases.iter().map(|case| (case, ratio(Row { case, contender })));
        let known: Vec<Interval> = ratios().filter_map(|(_, ratio)| Some(ratio?.1)).collect();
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
    let rows = shown.report.contenders().into_iter().enumerate().skip(1).map(row);
    TextTable::new(&[("Contender", false), ("Mean time ratio", true), ("Leaves out", false)], rows)
}
