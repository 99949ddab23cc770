//! How close an answer is to the exact one, as figures.

use super::Accuracy;

/// Of `(exact, actual)` pairs, accumulated in f64. None if no exact value is finite.
///
/// Pairs whose exact value is not finite have no distance, and are left to the right-or-wrong check.
pub(super) fn accuracy(pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<Accuracy> {
    let [mut count, mut signal, mut power, mut cross, mut noise, mut peak, mut worst] = [0.0_f64; 7];
    for (exact, actual) in pairs.into_iter().filter(|(exact, _)| exact.is_finite()) {
        let error = if actual.is_finite() { (actual - exact).abs() } else { f64::INFINITY };
        count += 1.0;
        signal += exact * exact;
        power += actual * actual;
        cross += exact * actual;
        noise += error * error;
        peak = peak.max(exact.abs());
        worst = worst.max(error);
    }
    let mse = noise / count;
    let decibels = |ratio: f64| if worst == 0.0 { f64::INFINITY } else { 10.0 * ratio.log10() };
    let norms = signal.sqrt() * power.sqrt();
    (count > 0.0).then(|| Accuracy {
        mse: mse.into(),
        psnr_db: decibels(peak * peak / mse).into(),
        snr_db: decibels(signal / noise).into(),
        cosine_similarity: if norms == 0.0 { 0.0 } else { (cross / norms).clamp(-1.0, 1.0) }.into(),
        max_abs_error: worst.into(),
    })
}
