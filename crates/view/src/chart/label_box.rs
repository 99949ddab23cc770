//! Placing labels beside markers, without overlaps.

use super::{Point, text};

/// A rectangle that a marker or a label covers.
pub(super) struct LabelBox {
    pub centre: Point,
    reach: Point,
}

impl LabelBox {
    pub fn around(centre: Point, across: f64, down: f64) -> Self {
        Self { centre, reach: (across, down) }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.reach.0 + other.reach.0
            && (self.centre.1 - other.centre.1).abs() < self.reach.1 + other.reach.1
    }
}

/// A free side of a marker, if it has one. The legend and the tooltips cover the rest.
pub(super) fn place_label(
    name: &str,
    (x, y): Point,
    radius: f64,
    (left, right): (f64, f64),
    taken: &[LabelBox],
) -> Option<LabelBox> {
    let (half, gap) = (text::width(name) / 2.0, radius * 1.3 + 3.0);
    let (aside, above) = (gap + half, gap + text::SIZE / 2.0);
    let sides = [
        (aside, above / 2.0),
        (-aside, 0.0),
        (half - radius, above),
        (0.0, above),
        (half - radius, -above),
        (-aside, above),
    ];
    let is_free = |label: &LabelBox| {
        (left + half..=right - half).contains(&label.centre.0)
            && !taken.iter().any(|other| label.overlaps(other))
    };
    sides.into_iter().map(|(dx, dy)| LabelBox::around((x + dx, y - dy), half, text::SIZE / 2.0)).find(is_free)
}
