//! Marks as SVG text, for the page and for a file. All text passes through [`escape`].

use super::text::{self, LINE};
use super::{Anchor, Chart, Ink, Mark, Point, Shape, Stroke};

const FILE_MARGIN: f64 = 16.0;
/// For a white background. style/charts.css has the page's colours, in the same order.
const SERIES: [&str; Ink::SERIES] =
    ["#7b4fc9", "#00857a", "#c2378a", "#8f7400", "#2b6fd0", "#c4501b", "#4b8a1f", "#5f6b7a"];

/// Writes the attribute that paints an element's `fill` or `stroke`.
type Paint = fn(&str, Ink) -> String;

impl Chart {
    /// For the page, whose style sheet gives each ink its colour in the current theme.
    pub fn inline_svg(&self) -> String {
        let paint: Paint = |part, ink| format!(r#"class="ink-{}" {part}="currentColor""#, ink.class());
        let body: String = self.marks.iter().map(|mark| mark.svg(paint)).collect();
        let (width, height, size) = (self.width, self.height, text::SIZE);
        format!(r#"<svg viewBox="0 0 {width} {height}" font-size="{size}" aria-hidden="true">{body}</svg>"#)
    }

    /// A file that needs nothing else, with its title and its tooltips.
    pub fn standalone_svg(&self) -> String {
        let paint: Paint = |part, ink| format!(r#"{part}="{}""#, ink.colour());
        let mut head = Self::new("", self.width);
        head.heading((0.0, -LINE), &self.title, self.width);
        let marks = head.marks.iter().chain(&self.marks).map(|mark| mark.svg(paint));
        let tooltips = self.spots.iter().map(|spot| {
            let ((x, y), text) = (spot.at, escape(&spot.text));
            format!(
                r#"<circle cx="{x:.1}" cy="{y:.1}" r="8" fill-opacity="0"><title>{text}</title></circle>"#
            )
        });
        let top = FILE_MARGIN + 1.5 * LINE;
        let (width, height) = (self.width + 2.0 * FILE_MARGIN, top + self.height + FILE_MARGIN);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"system-ui, sans-serif\" font-size=\"{}\" \
             role=\"img\">\n<title>{}</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n\
             <g transform=\"translate({FILE_MARGIN} {top})\">\n{}\n</g>\n</svg>\n",
            text::SIZE,
            escape(&self.title),
            marks.chain(tooltips).collect::<Vec<_>>().join("\n"),
        )
    }

    /// From the title's letters and digits.
    pub fn file_name(&self) -> String {
        let words = self.title.split(|char: char| !char.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let stem: String =
            words.collect::<Vec<_>>().join("-").to_ascii_lowercase().chars().take(80).collect();
        format!("tensormark-{stem}.svg")
    }
}

impl Mark {
    fn svg(&self, paint: Paint) -> String {
        match self {
            Self::Line { points, ink, stroke } => {
                let pen = match stroke {
                    Stroke::Thin => "",
                    Stroke::Thick => r#" stroke-width="2" stroke-linejoin="round""#,
                    Stroke::Dashed => r#" stroke-dasharray="5 4""#,
                };
                format!(r#"<polyline points="{}" fill="none" {}{pen}/>"#, path(points), paint("stroke", *ink))
            }
            Self::Area { from, to, ink, opacity } => {
                let corners = path(&[*from, (to.0, from.1), *to, (from.0, to.1)]);
                format!(r#"<polygon points="{corners}" {} fill-opacity="{opacity}"/>"#, paint("fill", *ink))
            }
            &Self::Marker { at: (x, y), radius, style } => {
                let circle = |radius: f64, paint: String| {
                    format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {paint}/>"#)
                };
                // Large markers overlap, and must show through one another.
                let opacity = if radius > Chart::MARKER { r#" fill-opacity="0.8""# } else { "" };
                let fill = paint("fill", style.ink) + opacity;
                match style.shape {
                    Shape::Circle => circle(radius, fill),
                    Shape::Ring => {
                        circle(radius - 0.5, paint("stroke", style.ink) + r#" fill="none" stroke-width="2""#)
                    }
                    shape => {
                        let corners =
                            shape.corners().iter().map(|(dx, dy)| (x + dx * radius, y + dy * radius));
                        format!(r#"<polygon points="{}" {fill}/>"#, path(&corners.collect::<Vec<_>>()))
                    }
                }
            }
            Self::Text { at: (x, y), text, anchor, ink, bold } => {
                let anchor = match anchor {
                    Anchor::Start => "",
                    Anchor::Middle => r#" text-anchor="middle""#,
                    Anchor::End => r#" text-anchor="end""#,
                };
                let weight = if *bold { r#" font-weight="600""# } else { "" };
                let (baseline, fill) = (y + text::SIZE * 0.35, paint("fill", *ink));
                format!(
                    r#"<text x="{x:.1}" y="{baseline:.1}" {fill}{anchor}{weight}>{}</text>"#,
                    escape(text)
                )
            }
        }
    }
}

impl Shape {
    /// Of a polygon with about the area of the unit circle.
    fn corners(self) -> &'static [Point] {
        match self {
            Self::Circle | Self::Ring => &[],
            Self::Square => &[(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
            Self::Diamond => &[(0.0, -1.25), (1.25, 0.0), (0.0, 1.25), (-1.25, 0.0)],
            Self::Up => &[(0.0, -1.35), (1.3, 1.0), (-1.3, 1.0)],
            Self::Down => &[(0.0, 1.35), (1.3, -1.0), (-1.3, -1.0)],
            Self::Left => &[(-1.35, 0.0), (1.0, 1.3), (1.0, -1.3)],
            Self::Right => &[(1.35, 0.0), (-1.0, 1.3), (-1.0, -1.3)],
            Self::Cross => &[
                (-0.4, -1.2),
                (0.4, -1.2),
                (0.4, -0.4),
                (1.2, -0.4),
                (1.2, 0.4),
                (0.4, 0.4),
                (0.4, 1.2),
                (-0.4, 1.2),
                (-0.4, 0.4),
                (-1.2, 0.4),
                (-1.2, -0.4),
                (-0.4, -0.4),
            ],
        }
    }
}

impl Ink {
    fn class(self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Muted => "muted".into(),
            Self::Grid => "grid".into(),
            Self::Faster => "faster".into(),
            Self::Slower => "slower".into(),
            Self::Neutral => "neutral".into(),
            Self::Series(index) => index.to_string(),
        }
    }

    fn colour(self) -> &'static str {
        match self {
            Self::Text => "#1b1f27",
            Self::Muted => "#565f6e",
            Self::Grid => "#e1e4ea",
            Self::Faster => "#1560c4",
            Self::Slower => "#b8530a",
            Self::Neutral => "#6b7380",
            Self::Series(index) => SERIES[index],
        }
    }
}

fn path(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

/// For element content. Characters that XML forbids become spaces.
fn escape(text: &str) -> String {
    let forbidden =
        |char: char| (char.is_control() && char != '\n') || matches!(char, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(forbidden, " ")
}
