//! The trimmed mean and its standard error (Tukey and McLaughlin).

pub(super) struct TrimmedMean {
    pub mean: f64,
    pub standard_error: f64,
}

/// How many of `count` values remain after about a fifth leaves each end.
///
/// Five values all remain: three would leave two degrees of freedom, which decide nothing.
pub(super) fn kept(count: usize) -> usize {
    count - 2 * (count.saturating_sub(1) / 5)
}

impl TrimmedMean {
    /// `values` must not be empty.
    pub fn of(mut values: Vec<f64>) -> Self {
        values.sort_unstable_by(f64::total_cmp);
        let count = values.len();
        let middle = &values[(count - kept(count)) / 2..][..kept(count)];
        let kept = middle.len() as f64;
        let winsorized = || values.iter().map(|value| value.clamp(middle[0], middle[middle.len() - 1]));
        let centre = winsorized().sum::<f64>() / count as f64;
        let squares: f64 = winsorized().map(|value| (value - centre).powi(2)).sum();
        let standard_error = if count > 1 { (squares / (kept * (kept - 1.0))).sqrt() } else { f64::INFINITY };
        Self { mean: middle.iter().sum::<f64>() / kept, standard_error }
    }
}
