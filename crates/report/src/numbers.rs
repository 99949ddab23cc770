//! Numbers, times, lists and intervals as text.

use crate::stats::{Interval, Verdict};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit {
    pub symbol: &'static str,
    pub ns: f64,
}

impl TimeUnit {
    /// The largest unit in which this time is at least 1.
    pub fn fitting(time_ns: f64) -> Self {
        let larger = [("s", 1e9), ("ms", 1e6), ("µs", 1e3)].into_iter().find(|&(_, ns)| time_ns >= ns);
        let (symbol, ns) = larger.unwrap_or(("ns", 1.0));
        Self { symbol, ns }
    }

    /// Without the symbol.
    pub fn number(self, time_ns: f64) -> String {
        significant(time_ns / self.ns, 3)
    }
}

/// At least `digits` significant digits, with an exponent only for the very large and very small.
pub fn significant(value: f64, digits: usize) -> String {
    match value.abs() {
        f64::INFINITY => if value > 0.0 { "∞" } else { "-∞" }.into(),
        size if size == 0.0 || size.is_nan() => value.abs().to_string(),
        size @ 1e-5..1e7 => {
            format!("{value:.*}", (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize)
        }
        _ => format!("{value:.*e}", digits - 1),
    }
}

pub fn duration(ns: f64) -> String {
    let unit = TimeUnit::fitting(ns);
    format!("{} {}", unit.number(ns), unit.symbol)
}

/// In decimal units.
pub fn bytes(count: u64) -> String {
    let larger = [("GB", 1e9), ("MB", 1e6), ("kB", 1e3)].into_iter().find(|&(_, size)| count as f64 >= size);
    larger.map_or(format!("{count} B"), |(unit, size)| {
        format!("{} {unit}", significant(count as f64 / size, 3))
    })
}

/// Such as `3 cases`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `a, b and c`. A long list ends in a count.
pub fn list<T: AsRef<str>>(names: &[T]) -> String {
    const SHOWN: usize = 6;
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    match &names[..] {
        [] | [_] => names.concat(),
        _ if names.len() > SHOWN + 1 => {
            format!("{} and {} more", names[..SHOWN].join(", "), names.len() - SHOWN)
        }
        [rest @ .., last] => format!("{} and {last}", rest.join(", ")),
    }
}

/// Such as `0.80 (0.78 to 0.83)`. The interval's width decides the digits.
pub fn interval(interval: Interval) -> String {
    let (estimate, bounds) = interval_parts(interval);
    format!("{estimate} ({bounds})")
}

pub fn interval_parts(Interval { estimate, lower, upper }: Interval) -> (String, String) {
    let decimals = (1.0 - (upper - lower).min(estimate).log10().floor()).clamp(0.0, 6.0) as usize;
    let decimals = if estimate >= 0.1 { decimals.min(3) } else { decimals };
    let bounds = match upper > estimate * 1e3 {
        true => "too few samples to bound".into(),
        false => format!("{lower:.decimals$} to {upper:.decimals$}"),
    };
    (format!("{estimate:.decimals$}"), bounds)
}

/// Such as `1.25× faster (1.21 to 1.29)`. `ratio` is this time over the baseline's.
pub fn verdict(verdict: Verdict, ratio: Interval) -> String {
    let (size, bounds) = interval_parts(if verdict == Verdict::Faster { ratio.inverse() } else { ratio });
    match verdict {
        Verdict::Faster | Verdict::Slower => format!("{size}× {} ({bounds})", verdict.name()),
        Verdict::Equivalent | Verdict::Undecided => verdict.name().into(),
    }
}
