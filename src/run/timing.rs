//! The timed part of a replicate: one kernel at a time, in short interleaved batches.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Lab;
use super::crew::Crew;
use super::entry::{Entry, Seat};
use super::pace::Timing;
use super::replicate::{Replicate, Spoiled};

/// Inputs that load this quickly are loaded anew for each batch, and so get a new layout.
const RELOAD_BELOW_S: f64 = 0.002;
/// A sample is precise enough once its error is this share of the closest gap in its case.
const ERROR_IN_GAPS: f64 = 1.0 / 8.0;
/// About what one compiled copy differs from the next, which no number of batches removes.
const LEAST_ERROR: f64 = 0.004;

/// What one seat measured in one replicate.
pub(super) struct Sample {
    pub call_ns: f64,
    pub calls: u64,
    pub cast_share: Option<f64>,
}

/// One seat's batches in one replicate.
struct Turn<'a> {
    seat: &'a mut Seat,
    timing: Timing,
    wanted_error: f64,
    /// Fastest first.
    times_ns: Vec<f64>,
}

impl Turn<'_> {
    /// A seat whose budget ran out may not be warm, so it is timed only if it has no sample at all.
    fn is_due(&self, case_is_rough: bool, budget_s: f64) -> bool {
        let batches = if case_is_rough { self.timing.most_batches } else { self.timing.least_batches };
        (self.times_ns.is_empty() && self.seat.replicates == 0)
            || (self.times_ns.len() < batches && !self.seat.has_spent(budget_s))
    }

    /// A mean, to average over layouts; of the faster half, since disturbances only add time.
    fn call_ns(&self) -> f64 {
        let kept = &self.times_ns[..self.times_ns.len().div_ceil(2)];
        kept.iter().sum::<f64>() / kept.len() as f64
    }

    /// Whether more batches would sharpen the comparison. This only spends time; it is not evidence.
    fn is_rough(&self) -> bool {
        /// For normal noise: the faster half's standard error in one batch, over its distance from the median.
        const ERROR_PER_DISTANCE: f64 = 1.3;
        let count = self.times_ns.len();
        self.times_ns.get(count.div_ceil(2)).is_some_and(|middle_ns| {
            let distance = middle_ns / self.call_ns() - 1.0;
            ERROR_PER_DISTANCE * distance / (count as f64).sqrt() > self.wanted_error
        })
    }
}

impl<L: Lab> Replicate<'_, L> {
    /// Each round gives every case one batch per contender, back to back and in a new random order.
    /// So a case's batches are spread out, and one burst of noise cannot hit them all.
    pub(super) async fn time(
        &self,
        crew: &mut Crew<'_, L>,
        entries: &mut [Entry],
        random: &mut impl Rng,
    ) -> Result<Vec<Option<Sample>>, Spoiled> {
        let mut turns = Vec::new();
        for entry in entries {
            let wanted_error = (ERROR_IN_GAPS * entry.closest_gap()).max(LEAST_ERROR);
            for seat in &mut entry.seats {
                let timing = self.pace.timing(seat, random.random());
                turns.push(Turn { seat, timing, wanted_error, times_ns: Vec::new() });
            }
        }
        loop {
            let mut due = Vec::new();
            for case in turns.chunk_by_mut(|a, b| a.seat.case == b.seat.case) {
                // Its contenders go on together, so that they meet the same conditions.
                let (is_rough, first) = (case.iter().any(Turn::is_rough), due.len());
                due.extend(case.iter_mut().filter(|turn| turn.is_due(is_rough, self.pace.budget_s)));
                due[first..].shuffle(random);
            }
            if due.is_empty() {
                break;
            }
            for Turn { seat, timing, times_ns, .. } in due {
                let member = &mut crew.members[seat.contender];
                if !times_ns.is_empty() && seat.load_s.is_some_and(|seconds| seconds < RELOAD_BELOW_S) {
                    self.load(member, seat).await?;
                }
                let call_ns = self.batch(member, seat, timing.size, false).await?;
                times_ns.insert(times_ns.partition_point(|&ns| ns < call_ns), call_ns);
            }
        }

        let mut samples = Vec::new();
        for turn in turns {
            if turn.times_ns.is_empty() {
                samples.push(None);
                continue;
            }
            let (call_ns, contender) = (turn.call_ns(), turn.seat.contender);
            let mut cast_share = None;
            if self.plan.contenders[contender].is_bridged() {
                let casts_ns =
                    self.batch(&mut crew.members[contender], turn.seat, turn.timing.size, true).await?;
                cast_share = Some((casts_ns / call_ns).min(1.0));
            }
            let calls = turn.times_ns.len() as u64 * u64::from(turn.timing.size.calls);
            samples.push(Some(Sample { call_ns, calls, cast_share }));
        }
        Ok(samples)
    }
}
