//! From values to pixels, and round values to label.

/// Beyond these, differences and ratios of values would overflow.
const LARGEST: f64 = 1e150;
const SMALLEST: f64 = 1e-150;

/// Maps a finite range of values that is never empty onto a range of pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    log: bool,
    /// As powers of ten, if `log`.
    domain: (f64, f64),
    pixels: (f64, f64),
}

fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.filter(|value| value.is_finite()).map(|value| value.clamp(-LARGEST, LARGEST));
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Scale {
    /// Holds every finite value, with a little room at each end but zero.
    pub fn linear(values: &[f64]) -> Self {
        let (least, most) = extent(values.iter().copied()).unwrap_or((0.0, 0.0));
        let room = if least == 0.0 && most == 0.0 {
            1.0
        } else {
            ((most - least) * 0.05).max(most.abs().max(least.abs()) * 0.002).max(SMALLEST)
        };
        let start = if least >= 0.0 { (least - room).max(0.0) } else { least - room };
        Self { log: false, domain: (start, most + room), pixels: (0.0, 1.0) }
    }

    /// Holds every finite value above zero, with a little room at each end.
    pub fn log(values: &[f64]) -> Self {
        let usable = values.iter().copied().filter(|&value| value > 0.0).map(|value| value.max(SMALLEST));
        let (least, most) = extent(usable).map_or((0.0, 1.0), |(a, b)| (a.log10(), b.log10()));
        let room = ((most - least) * 0.06).max(0.005);
        Self { log: true, domain: (least - room, most + room), pixels: (0.0, 1.0) }
    }

    pub fn onto(self, from: f64, to: f64) -> Self {
        Self { pixels: (from, to), ..self }
    }

    pub fn pixels(&self) -> (f64, f64) {
        self.pixels
    }

    /// Always a pixel of the range: what lies outside, and NaN, goes to an end.
    pub fn place(&self, value: f64) -> f64 {
        let value = if self.log { value.log10() } else { value };
        let share = (value - self.domain.0) / (self.domain.1 - self.domain.0);
        let share = if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) };
        self.pixels.0 + share * (self.pixels.1 - self.pixels.0)
    }

    pub fn holds(&self, value: f64) -> bool {
        (self.domain.0..=self.domain.1).contains(&if self.log { value.log10() } else { value })
    }

    /// Round values in the domain, about `spacing` pixels apart or more.
    pub fn ticks(&self, spacing: f64) -> Vec<f64> {
        let steps = ((self.pixels.1 - self.pixels.0).abs() / spacing).max(2.0);
        let (start, end) = self.domain;
        if !self.log {
            return multiples(start, end, (end - start) / steps.min(12.0));
        }
        let (least, most, decades_per_step) = (10f64.powf(start), 10f64.powf(end), (end - start) / steps);
        if end - start < 0.7 {
            return multiples(least, most, most * (1.0 - 10f64.powf(-decades_per_step * 0.8)));
        }
        let mantissas: &[f64] = match decades_per_step {
            ..0.12 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
            ..0.34 => &[1.0, 2.0, 5.0],
            ..0.6 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let stride = decades_per_step.ceil().max(1.0) as i32;
        (start.floor() as i32..=end.ceil() as i32)
            .filter(|exponent| exponent % stride == 0)
            .flat_map(|exponent| mantissas.iter().map(move |mantissa| mantissa * 10f64.powi(exponent)))
            .filter(|tick| (least..=most).contains(tick))
            .collect()
    }
}

/// Of the first step of 1, 2 or 5 times a power of ten that is at least `least_step`.
fn multiples(start: f64, end: f64, least_step: f64) -> Vec<f64> {
    let power = 10f64.powf(least_step.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|size| size * power >= least_step).unwrap_or(10.0);
    ((start / step).ceil() as i64..=(end / step).floor() as i64).map(|index| index as f64 * step).collect()
}
