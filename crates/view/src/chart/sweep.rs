//! A rate against size, with the ceiling and the sizes at which the winner changes.

use super::Style;
use super::rows::keys;
use tensormark_protocol::Ceilings;
use tensormark_report::ReportView;
use tensormark_report::Row;
use tensormark_report::stats::Interval;
use tensormark_report::{CaseReport, Report};
use tensormark_suite::SweepPoint;

use super::plot::{Axis, Plot};
use super::rows::{groups, time_ns};
use super::{Anchor, Chart, Ink, Scale, Stroke, text};
use crate::table::Column;
use crate::words;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rate {
    Arithmetic,
    Memory,
}

/// The cases of one sweep, by rising size. Never empty.
#[derive(Clone, Debug)]
pub struct Sweep<'a> {
    points: Vec<(&'a SweepPoint, &'a CaseReport)>,
}

/// Between two sizes that each have a sole winner, with none in between that has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WinnerChange {
    pub sizes: (u64, u64),
    pub contenders: (usize, usize),
}

pub fn sweeps(report: &Report) -> Vec<Sweep<'_>> {
    if report.answers_only {
        return Vec::new();
    }
    let sweep = |indices: Vec<usize>| {
        let cases = indices.into_iter().map(|index| &report.cases[index]);
        let by_size: std::collections::BTreeMap<_, _> =
            cases.filter_map(|case| case.sweep.as_ref().map(|point| (point.value, (point, case)))).collect();
        Sweep { points: by_size.into_values().collect() }
    };
    let mut series = report.cases.iter().map(|case| Some(case.sweep.as_ref()?.series.clone()));
    groups(&mut series).into_iter().map(sweep).collect()
}

impl Rate {
    pub fn unit(self) -> String {
        let column = if self == Self::Arithmetic { Column::Gflops } else { Column::Gbps };
        column.header(words::TimeUnit::fitting(0.0))
    }

    fn of(self, row: Row) -> Option<Interval> {
        let work = if self == Self::Arithmetic { row.case.flops } else { row.result().moved_bytes? } as f64;
        let Interval { estimate, lower, upper } =
            time_ns(row).filter(|_| work > 0.0 && row.result().is_comparable())?.inverse();
        Some(Interval { estimate: work * estimate, lower: work * lower, upper: work * upper })
    }

    fn is_exceeded<'a>(self, ceiling: f64, rows: impl Iterator<Item = Row<'a>>) -> bool {
        rows.filter_map(|row| self.of(row)).any(|rate| rate.estimate > ceiling)
    }

    /// Its value and its label.
    fn ceiling(self, report: &Report) -> Option<(f64, String)> {
        let ceilings = credible_ceilings(report)?;
        let (name, value) = match self {
            Self::Arithmetic => ("f32 arithmetic", ceilings.gflop_per_s),
            Self::Memory => ("memory", ceilings.gb_per_s),
        };
        Some((value, format!("{name} ceiling: {} {}", words::significant(value, 3), self.unit())))
    }
}

/// No kernel outruns a bare loop, so if one did, the loops were disturbed and neither figure stands.
fn credible_ceilings(report: &Report) -> Option<Ceilings> {
    report.environment.ceilings.filter(|it| !Rate::Arithmetic.is_exceeded(it.gflop_per_s, report.rows()))
}

/// Both ceilings in words, if they were measured and stand.
pub fn ceilings(report: &Report) -> Option<String> {
    let ceilings = credible_ceilings(report)?;
    let [arithmetic, memory] = [ceilings.gflop_per_s, ceilings.gb_per_s].map(|it| words::significant(it, 3));
    Some(format!(
        "In bare loops, one thread of the run's browser reached {arithmetic} GFLOP/s in f32 and read memory at \
         {memory} GB/s. Tensors that fit in a cache can move faster than that, and their charts have no ceiling."
    ))
}

impl Sweep<'_> {
    /// Arithmetic, if the largest case does more than one operation per byte that it must move.
    pub fn natural_rate(&self) -> Rate {
        let intensity =
            |case: &CaseReport| Some((case.flops, case.results.iter().find_map(|it| it.moved_bytes)?));
        match self.points.iter().rev().find_map(|(_, case)| intensity(case)) {
            Some((flops, bytes)) if flops <= bytes => Rate::Memory,
            _ => Rate::Arithmetic,
        }
    }

    fn winners(&self) -> Vec<(u64, usize)> {
        self.points.iter().filter_map(|(point, case)| Some((point.value, case.winner()?))).collect()
    }

    pub fn winner_changes(&self) -> Vec<WinnerChange> {
        let change = |pair: &[(u64, usize)]| WinnerChange {
            sizes: (pair[0].0, pair[1].0),
            contenders: (pair[0].1, pair[1].1),
        };
        self.winners().windows(2).map(change).filter(|it| it.contenders.0 != it.contenders.1).collect()
    }

    /// Who wins where, in words. Empty with one contender.
    pub fn summary(&self) -> String {
        let (point, case) = self.points[0];
        let (variable, name) = (&point.variable, |contender: usize| words::label(&case.results[contender]));
        let winners = self.winners();
        let change = |WinnerChange { sizes: (before, after), contenders: (from, to) }| {
            format!("from {} to {} between {variable} = {before} and {after}", name(from), name(to))
        };
        let changes: Vec<String> = self.winner_changes().into_iter().map(change).collect();
        match winners.first() {
            _ if case.results.len() == 1 => String::new(),
            None => "No size has a single winner.".into(),
            Some(_) if !changes.is_empty() => format!("The winner changes {}.", words::list(&changes)),
            Some(&(_, only)) if winners.len() == self.points.len() => {
                format!("{} is fastest at every size.", name(only))
            }
            Some(&(_, only)) => format!(
                "{} is fastest at {} of {} sizes; the rest have no single winner.",
                name(only),
                winners.len(),
                self.points.len()
            ),
        }
    }

    pub fn chart(&self, view: ReportView, rate: Rate, width: f64) -> Chart {
        let (first, _) = self.points[0];
        let mut chart = Chart::new(first.series.clone(), width);
        let sizes: Vec<f64> = self.points.iter().map(|(point, _)| point.value as f64).collect();
        let x = Axis {
            ticks: Some(sizes.clone()),
            ..Axis::new(format!("{} (log scale)", first.variable), Scale::log(&sizes))
        };
        let rows = || self.points.iter().flat_map(|(_, case)| view.rows_of(case));
        let ceiling = rate.ceiling(view.report).filter(|&(value, _)| !rate.is_exceeded(value, rows()));
        let measured = rows().filter_map(|row| rate.of(row));
        // The ceiling's label needs room above its line.
        let tops =
            measured.map(|it| it.upper.min(it.estimate * 1.5)).chain(ceiling.iter().map(|it| it.0 * 1.08));
        let y = Axis::new(
            format!("{} (higher is better)", rate.unit()),
            Scale::linear(&tops.chain([0.0]).collect::<Vec<_>>()),
        );
        let plot = chart.plot(&x, &y, (chart.width * 0.5).clamp(200.0, 300.0));

        let ((left, right), (bottom, top)) = (plot.x.pixels(), plot.y.pixels());
        let changes = self.winner_changes();
        for change in &changes {
            let x = plot.x.place((change.sizes.0 as f64 * change.sizes.1 as f64).sqrt());
            chart.line(&[(x, top), (x, bottom)], Style::series(change.contenders.1).ink, Stroke::Dashed);
        }
        if let Some((value, label)) = ceiling {
            let y = plot.y.place(value);
            chart.line(&[(left, y), (right, y)], Ink::Muted, Stroke::Dashed);
            chart.label((left + 4.0, y - text::SIZE + 2.0), &label, right - left, Anchor::Start, Ink::Muted);
        }
        for contender in 0..view.report.suite.contenders.len() {
            self.draw_contender(&mut chart, &plot, view, rate, contender);
        }
        let keys = keys(view, &|contender| {
            self.points.iter().any(|(_, case)| rate.of(Row { view, case, contender }).is_some())
        });
        chart.legend(keys);
        chart.notes(Vec::from_iter(
            (!changes.is_empty()).then(|| "dashed upright: the winner changes".into()),
        ));
        chart
    }

    fn draw_contender(&self, chart: &mut Chart, plot: &Plot, view: ReportView, rate: Rate, contender: usize) {
        let style = Style::series(contender);
        let mut line = Vec::new();
        for (point, case) in &self.points {
            let (size, row) = (point.value as f64, Row { view, case, contender });
            let Some(value) = rate.of(row) else {
                // No line crosses a size that is missing or wrong.
                chart.line(&std::mem::take(&mut line), style.ink, Stroke::Thick);
                continue;
            };
            let at = plot.place(size, value.estimate);
            chart.line(
                &[plot.place(size, value.lower), plot.place(size, value.upper)],
                style.ink,
                Stroke::Thin,
            );
            chart.marker(at, style);
            let (name, variable) = (words::label(row.result()), &point.variable);
            chart.spot(
                at,
                format!("{name} at {variable} = {size}\n{} {}", words::interval(value), rate.unit()),
            );
            line.push(at);
        }
        chart.line(&line, style.ink, Stroke::Thick);
    }
}
