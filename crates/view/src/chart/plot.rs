//! Axes, grid lines and their labels.

use tensormark_report::stats::Interval;

use super::text::{self, LINE};
use super::{Anchor, Chart, Ink, Point, Scale, Stroke};
use crate::words::TimeUnit;

pub struct Axis {
    /// With the unit.
    pub title: String,
    pub scale: Scale,
    /// Labels show values divided by this power of ten.
    pub unit: f64,
    /// In place of round values.
    pub ticks: Option<Vec<f64>>,
}

impl Axis {
    pub const X_SPACING: f64 = 44.0;

    pub fn new(title: impl Into<String>, scale: Scale) -> Self {
        Self { title: title.into(), scale, unit: 1.0, ticks: None }
    }

    /// For nanoseconds.
    pub fn time(title: &str, scale: fn(&[f64]) -> Scale, times_ns: &[f64]) -> Self {
        let unit =
            TimeUnit::fitting(times_ns.iter().copied().filter(|ns| ns.is_finite()).fold(0.0, f64::max));
        Self { unit: unit.ns, ..Self::new(format!("{title} ({})", unit.symbol), scale(times_ns)) }
    }

    /// For counting from 0 or 1 up to `last`.
    pub fn count(title: &str, first: f64, last: usize) -> Self {
        let scale = Scale::linear(&[first, last as f64]);
        let ticks = scale.onto(0.0, 6.0).ticks(1.0).into_iter().filter(|tick| tick.fract() == 0.0);
        Self { ticks: Some(ticks.collect()), ..Self::new(title, scale) }
    }

    fn labels(&self, scale: &Scale, spacing: f64) -> Vec<(f64, String)> {
        let ticks = self.ticks.clone().unwrap_or_else(|| scale.ticks(spacing));
        ticks.into_iter().map(|tick| (scale.place(tick), text::tick(tick / self.unit))).collect()
    }
}

/// The scales of a chart with two axes.
pub struct Plot {
    pub x: Scale,
    pub y: Scale,
}

impl Plot {
    pub fn place(&self, x: f64, y: f64) -> Point {
        (self.x.place(x), self.y.place(y))
    }
}

impl Chart {
    /// Adds both axes around an empty area of this height.
    pub(super) fn plot(&mut self, x: &Axis, y: &Axis, height: f64) -> Plot {
        self.label((0.0, self.height + LINE / 2.0), &y.title, self.width, Anchor::Start, Ink::Muted);
        let top = self.height + LINE + 8.0;
        let y_scale = y.scale.onto(top + height, top);
        let labels = y.labels(&y_scale, 30.0);
        let left = 8.0 + labels.iter().map(|(_, label)| text::width(label)).fold(16.0, f64::max);
        let right = self.width - 8.0;
        for (level, label) in labels {
            self.line(&[(left, level), (right, level)], Ink::Grid, Stroke::Thin);
            self.label((left - 6.0, level), &label, left, Anchor::End, Ink::Muted);
        }
        Plot { x: self.x_axis(x, (left, top), (right, top + height)), y: y_scale }
    }

    /// A level line for an interval. An end that the axis cuts off gets an arrowhead.
    pub(super) fn interval(&mut self, x: &Scale, interval: Interval, y: f64, ink: Ink, stroke: Stroke) {
        self.line(&[(x.place(interval.lower), y), (x.place(interval.upper), y)], ink, stroke);
        for (bound, inward) in [(interval.lower, 4.0), (interval.upper, -4.0)] {
            let end = x.place(bound);
            if !x.holds(bound) {
                let barb = (end + inward).clamp(0.0, self.width);
                self.line(&[(barb, y - 4.0), (end, y), (barb, y + 4.0)], ink, Stroke::Thin);
            }
        }
    }

    /// Adds grid lines across an area, and an axis below it.
    pub(super) fn x_axis(&mut self, axis: &Axis, (left, top): Point, (right, bottom): Point) -> Scale {
        let scale = axis.scale.onto(left, right);
        let mut free_from = f64::NEG_INFINITY;
        for (x, label) in axis.labels(&scale, Axis::X_SPACING) {
            let half = text::width(&label) / 2.0;
            let middle = x.max(half).min(self.width - half);
            if middle - half >= free_from {
                self.line(&[(x, top), (x, bottom)], Ink::Grid, Stroke::Thin);
                self.label((middle, bottom + 12.0), &label, self.width, Anchor::Middle, Ink::Muted);
                free_from = middle + half + 6.0;
            }
        }
        self.line(&[(left, bottom), (right, bottom)], Ink::Neutral, Stroke::Thin);
        let half = (text::width(&axis.title).min(self.width)) / 2.0;
        let middle = ((left + right) / 2.0).min(self.width - half).max(half);
        self.label((middle, bottom + 30.0), &axis.title, self.width, Anchor::Middle, Ink::Muted);
        self.height = bottom + 42.0;
        scale
    }
}
