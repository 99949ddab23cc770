//! Fitting labels without a font to measure.

use crate::words::significant;

pub const SIZE: f64 = 12.0;
pub const LINE: f64 = 20.0;
/// How much wider bold text is.
pub const BOLD: f64 = 1.1;

/// Generous for the usual system fonts.
fn advance(char: char) -> f64 {
    SIZE * match char {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | ':' | '-' | '(' | ')' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2000}'.. => 1.0,
        'A'..='Z' | '×' | '=' | '+' | '<' | '>' => 0.8,
        _ => 0.63,
    }
}

pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

/// Drops the middle, since names in one chart tend to differ at their ends.
pub fn fit(text: &str, room: f64) -> String {
    if width(text) <= room + 0.01 {
        return text.into();
    }
    let half = (room - advance('…')) / 2.0;
    let bytes_within = |chars: &mut dyn Iterator<Item = char>| -> usize {
        let mut used = 0.0;
        let fits = |&char: &char| {
            used += advance(char);
            used <= half
        };
        chars.take_while(fits).map(char::len_utf8).sum()
    };
    let (head, tail) = (bytes_within(&mut text.chars()), bytes_within(&mut text.chars().rev()));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

/// A round number, without the noise of the arithmetic that made it.
pub fn tick(value: f64) -> String {
    let value: f64 = format!("{value:.9e}").parse().unwrap_or(value);
    let (plain, with_exponent) = (value.to_string(), format!("{value:e}"));
    if (1e-3..1e5).contains(&value.abs()) || plain.len() <= with_exponent.len() + 1 {
        plain
    } else {
        with_exponent
    }
}

/// A fraction of 1, such as `0.52%`.
pub fn percent(share: f64) -> String {
    significant(share * 100.0, 2) + "%"
}
