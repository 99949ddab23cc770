//! The log of one contender's time over another's, from the blocks that they shared.

use std::collections::BTreeMap;

use super::trimmed::TrimmedMean;

/// About how far two compiled copies of the same code lie apart, which no number of blocks removes.
const COPY_SPREAD: f64 = 0.004;
/// A smaller difference between the trimmed and the plain estimate is never put down to a contender.
const LEAST_LOPSIDED: f64 = 0.01;
/// In standard errors: too little to show that the slow calls are one side's, and too much to ignore.
const DOUBT: f64 = 2.5;

/// One contender's time per call in each block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Samples<'a> {
    /// Without its disturbed batches.
    pub typical_ns: &'a [f64],
    /// With all of them. Empty in a report that has none.
    pub mean_ns: &'a [f64],
    /// Which compiled copy ran each block. Empty where each had its own.
    pub copies: &'a [u32],
}

impl Samples<'_> {
    pub(super) fn copy(&self, block: usize) -> u32 {
        self.copies.get(block).copied().unwrap_or(block as u32)
    }

    fn mean_ns(&self, block: usize) -> f64 {
        *self.mean_ns.get(block).unwrap_or(&self.typical_ns[block])
    }
}

/// Whose the batches are that trimming removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlowCalls {
    /// They hit both sides alike, as the machine's stalls do.
    Shared,
    /// They lean to one side, and there are too few to tell.
    Unclear,
    /// They are one side's own, so the estimate is of plain means.
    Lopsided,
}

#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub estimate: f64,
    pub lower: f64,
    pub upper: f64,
    pub slow_calls: SlowCalls,
    /// What the candidate's own slow calls add to `estimate`; negative if they are the baseline's.
    pub own_slow_calls: f64,
}

impl Gap {
    /// Of the first `blocks`, which both have. `t` is the interval's reach in standard errors.
    pub(super) fn of(baseline: Samples, candidate: Samples, blocks: usize, t: f64) -> Self {
        let (trimmed, trimmed_error) = trimmed(baseline, candidate, blocks);
        let (plain, plain_error) = plain(baseline, candidate, blocks);
        let around = |estimate: f64, error: f64, slow_calls| Self {
            estimate,
            lower: estimate - reach(t, error),
            upper: estimate + reach(t, error),
            slow_calls,
            own_slow_calls: estimate - trimmed,
        };
        let exceeds = |errors: f64| (plain - trimmed).abs() > reach(errors, plain_error).max(LEAST_LOPSIDED);
        if exceeds(t) {
            return around(plain, plain_error, SlowCalls::Lopsided);
        }
        let gap = around(trimmed, trimmed_error, SlowCalls::Shared);
        let is_contradicted = (gap.upper < 0.0 && plain >= 0.0) || (gap.lower > 0.0 && plain <= 0.0);
        if !(exceeds(DOUBT) || is_contradicted) || (gap.lower..=gap.upper).contains(&plain) {
            return gap;
        }
        Self {
            lower: gap.lower.min(plain),
            upper: gap.upper.max(plain),
            slow_calls: SlowCalls::Unclear,
            ..gap
        }
    }

    pub fn reach(&self) -> f64 {
        (self.upper - self.lower) / 2.0
    }
}

/// No spread at all, as in a lone block, is no reason for certainty.
fn reach(errors: f64, standard_error: f64) -> f64 {
    if errors.is_finite() && standard_error.is_finite() { errors * standard_error } else { f64::INFINITY }
}

/// The trimmed mean of the blocks' log ratios, and its standard error.
fn trimmed(baseline: Samples, candidate: Samples, blocks: usize) -> (f64, f64) {
    let logs: Vec<_> =
        (0..blocks).map(|block| (candidate.typical_ns[block] / baseline.typical_ns[block]).ln()).collect();
    let TrimmedMean { mean, standard_error } = TrimmedMean::of(logs.clone());
    (mean, with_copies(standard_error, &logs, baseline, |logs| TrimmedMean::of(logs).mean))
}

/// The log ratio of all the time that each took, and its standard error by the delta method.
fn plain(baseline: Samples, candidate: Samples, blocks: usize) -> (f64, f64) {
    let count = blocks as f64;
    let [a, b] =
        [baseline, candidate].map(|side| (0..blocks).map(|it| side.mean_ns(it)).sum::<f64>() / count);
    let pulls: Vec<_> = (0..blocks).map(|it| candidate.mean_ns(it) / b - baseline.mean_ns(it) / a).collect();
    let error = (pulls.iter().map(|pull| pull * pull).sum::<f64>() / (count * (count - 1.0))).sqrt();
    let mean = |values: Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    ((b / a).ln(), with_copies(error, &pulls, baseline, mean))
}

/// The blocks' error with the usual spread of copies added, or what these copies show if that is more.
/// So one odd copy widens the interval, and cannot make a verdict.
fn with_copies(block_error: f64, values: &[f64], of: Samples, centre: impl Fn(Vec<f64>) -> f64) -> f64 {
    let mut by_copy = BTreeMap::<_, Vec<_>>::new();
    for (block, &value) in values.iter().enumerate() {
        by_copy.entry(of.copy(block)).or_default().push(value);
    }
    if by_copy.len() < 2 {
        return f64::INFINITY;
    }
    let weighted = |own: Vec<f64>| (own.len() as f64 / values.len() as f64, centre(own));
    let copies: Vec<_> = by_copy.into_values().map(weighted).collect();
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| copies.iter().map(|&(weight, own)| term(weight, own)).sum::<f64>();
    let (all, count) = (sum(&|weight, own| weight * own), copies.len() as f64);
    let usual = block_error.powi(2) + sum(&|weight, _| (weight * COPY_SPREAD).powi(2));
    let seen = sum(&|weight, own| (weight * (own - all)).powi(2)) * count / (count - 1.0);
    usual.max(seen).sqrt()
}
