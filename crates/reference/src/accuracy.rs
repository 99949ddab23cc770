//! How close an answer is to the exact one, as figures.

use tensormark_protocol::Accuracy;

/// Of `(exact, actual)` pairs. None if no exact value is finite.
pub(super) fn accuracy(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Accuracy> {
    let mut errors = Errors::default();
    pairs.into_iter().for_each(|(exact, actual)| errors.add(exact, actual, true));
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
    /// A pair that is not `typical` was picked for looking suspect, and would bias the averages.
    ///
    /// An exact value that is not finite has no distance, and is left to the right-or-wrong check.
    #[inline]
    pub fn add(&mut self, exact: f64, actual: f64, typical: bool) {
        if !exact.is_finite() {
            return;
        }
        let error = if actual.is_finite() { (actual - exact).abs() } else { f64::INFINITY };
        self.peak = self.peak.max(exact.abs());
        self.worst = self.worst.max(error);
        if typical || !actual.is_finite() {
            self.count += 1.0;
            self.signal += exact * exact;
            self.power += actual * actual;
            self.cross += exact * actual;
            self.noise += error * error;
        }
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
