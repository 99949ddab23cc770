//! The few things that every chart is made of. Coordinates are CSS pixels from the top left.

use tensormark_report::stats::Verdict;

use super::text::{self, LINE};

pub type Point = (f64, f64);

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    pub title: String,
    pub width: f64,
    pub height: f64,
    /// In painting order.
    pub marks: Vec<Mark>,
    /// In keyboard order.
    pub spots: Vec<Spot>,
}

/// A place with a tooltip.
#[derive(Clone, Debug, PartialEq)]
pub struct Spot {
    pub at: Point,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Line {
        points: Vec<Point>,
        ink: Ink,
        stroke: Stroke,
    },
    Area {
        from: Point,
        to: Point,
        ink: Ink,
        opacity: f64,
    },
    Marker {
        at: Point,
        radius: f64,
        style: Style,
    },
    /// `at` is level with the middle of the letters.
    Text {
        at: Point,
        text: String,
        anchor: Anchor,
        ink: Ink,
        bold: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Faster,
    Slower,
    Neutral,
    /// Below [`Ink::SERIES`].
    Series(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    Thin,
    Thick,
    Dashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Circle,
    Square,
    Up,
    Diamond,
    Down,
    Cross,
    Ring,
    Left,
    Right,
}

/// A colour never comes without a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub ink: Ink,
    pub shape: Shape,
}

impl Ink {
    pub const SERIES: usize = 8;
}

impl Style {
    /// Eight inks and seven shapes give every contender of the largest suite a pair of its own.
    pub fn series(index: usize) -> Self {
        use Shape::{Circle, Cross, Diamond, Down, Ring, Square, Up};
        let shapes = [Circle, Square, Up, Diamond, Down, Cross, Ring];
        Self { ink: Ink::Series(index % Ink::SERIES), shape: shapes[index % shapes.len()] }
    }

    pub fn verdict(verdict: Verdict) -> Self {
        let (ink, shape) = match verdict {
            Verdict::Faster => (Ink::Faster, Shape::Left),
            Verdict::Slower => (Ink::Slower, Shape::Right),
            Verdict::Equivalent => (Ink::Neutral, Shape::Square),
            Verdict::Undecided => (Ink::Neutral, Shape::Ring),
        };
        Self { ink, shape }
    }
}

impl Chart {
    pub(super) const MARKER: f64 = 4.5;

    pub(super) fn new(title: impl Into<String>, width: f64) -> Self {
        let width = width.max(200.0);
        Self { title: title.into(), width, height: 0.0, marks: Vec::new(), spots: Vec::new() }
    }

    /// The index of the spot that a pointer here means, if one is in reach.
    pub fn spot_near(&self, (x, y): Point) -> Option<usize> {
        const REACH: f64 = 48.0;
        let distances = self.spots.iter().map(|spot| (spot.at.0 - x).hypot(spot.at.1 - y)).enumerate();
        let (index, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (distance <= REACH).then_some(index)
    }

    /// Where a key moves from the current spot. None for a key that a chart does not use.
    pub fn spot_after_key(&self, current: Option<usize>, key: &str) -> Option<usize> {
        let last = self.spots.len().checked_sub(1)?;
        match key {
            "ArrowRight" | "ArrowDown" => Some(current.map_or(0, |index| (index + 1).min(last))),
            "ArrowLeft" | "ArrowUp" => Some(current.map_or(last, |index| index.saturating_sub(1).min(last))),
            "Home" => Some(0),
            "End" => Some(last),
            _ => None,
        }
    }

    pub(super) fn line(&mut self, points: &[Point], ink: Ink, stroke: Stroke) {
        if points.len() > 1 {
            self.marks.push(Mark::Line { points: points.to_vec(), ink, stroke });
        }
    }

    pub(super) fn area(&mut self, from: Point, to: Point, ink: Ink, opacity: f64) {
        self.marks.push(Mark::Area { from, to, ink, opacity });
    }

    pub(super) fn marker(&mut self, at: Point, style: Style) {
        self.marks.push(Mark::Marker { at, radius: Self::MARKER, style });
    }

    pub(super) fn spot(&mut self, at: Point, text: String) {
        self.spots.push(Spot { at, text });
    }

    /// Shortened to `room` pixels.
    pub(super) fn label(&mut self, at: Point, text: &str, room: f64, anchor: Anchor, ink: Ink) {
        self.marks.push(Mark::Text { at, text: text::fit(text, room), anchor, ink, bold: false });
    }

    pub(super) fn heading(&mut self, at: Point, text: &str, room: f64) {
        let text = text::fit(text, room / text::BOLD);
        self.marks.push(Mark::Text { at, text, anchor: Anchor::Start, ink: Ink::Text, bold: true });
    }

    /// Adds entries below the chart, wrapping them to its width.
    pub(super) fn legend(&mut self, entries: Vec<(Option<Style>, String)>) {
        self.flow(entries, Ink::Text);
    }

    /// Adds what the lines and shades mean, below the legend.
    pub(super) fn notes(&mut self, notes: Vec<String>) {
        self.flow(notes.into_iter().map(|note| (None, note)).collect(), Ink::Muted);
    }

    fn flow(&mut self, entries: Vec<(Option<Style>, String)>, ink: Ink) {
        const KEY: f64 = 16.0;
        const GAP: f64 = 14.0;
        let mut x = f64::INFINITY;
        for (style, name) in entries {
            let indent = if style.is_some() { KEY } else { 0.0 };
            let length = indent + text::width(&name);
            if x + length > self.width {
                x = 0.0;
                self.height += LINE;
            }
            let y = self.height - LINE / 2.0;
            if let Some(style) = style {
                self.marker((x + 6.0, y), style);
            }
            self.label((x + indent, y), &name, self.width - indent, Anchor::Start, ink);
            x += length + GAP;
        }
    }
}
