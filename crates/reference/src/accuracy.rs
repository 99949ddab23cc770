//! How close an answer is to the exact one, as figures.

use tensormark_protocol::Accuracy;

/// Of `(exact, actual)` pairs. None if all are the same NaNs and infinities.
pub(super) fn accuracy(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Accuracy> {
    let mut errors = Errors::default();
    pairs.into_iter().for_each(|(exact, actual)| errors.add(exact, actual));
    errors.finish()
}

#[derive(Clone, Default)]
pub(super) struct Errors {
    count: f64,
    signal: f64,
    power: f64,
    cross: f64,
    noise: f64,
    peak: f64,
    worst: f64,
}

impl Errors {
    /// A NaN or an infinity is no distance from its like, and infinitely far from anything else.
    #[inline]
    pub fn add(&mut self, exact: f64, actual: f64) {
        let error = if exact.is_finite() && actual.is_finite() {
            (actual - exact).abs()
        } else if exact == actual || (exact.is_nan() && actual.is_nan()) {
            return;
        } else {
            f64::INFINITY
        };
        if exact.is_finite() {
            self.signal += exact * exact;
            if exact.abs() > self.peak {
                self.peak = exact.abs();
            }
        }
        if error > self.worst {
            self.worst = error;
        }
        self.count += 1.0;
        self.power += actual * actual;
        self.cross += exact * actual;
        self.noise += error * error;
    }

    pub fn finish(&self) -> Option<Accuracy> {
        let mse = self.noise / self.count;
        let decibels = |ratio: f64| if mse == 0.0 { f64::INFINITY } else { 10.0 * ratio.log10() };
        let norms = self.signal.sqrt() * self.power.sqrt();
        let cosine = if norms == 0.0 { 0.0 } else { (self.cross / norms).clamp(-1.0, 1.0) };
        (self.count > 0.0).then(|| Accuracy {
            mse: mse.into(),
            psnr_db: decibels(self.peak * self.peak / mse).into(),
            snr_db: decibels(self.signal / self.noise).into(),
            cosine_similarity: cosine.into(),
            max_abs_error: self.worst.into(),
        })
    }
}
