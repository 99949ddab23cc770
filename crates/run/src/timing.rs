//! The timed part of a replicate: one kernel at a time, in short interleaved batches.

use rand::Rng;
use rand::seq::SliceRandom;
use tensormark_protocol::Part;

use crate::Host;
use crate::crew::Crew;
use crate::entry::{Entry, Seat};
use crate::pace::Timing;
use crate::replicate::{Replicate, Spoiled};

/// A sample is precise enough once its error is this share of the gap to a rival.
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
    /// Fastest first.
    times_ns: Vec<f64>,
}

impl Turn<'_> {
    /// After the first look, a seat whose budget ran out may not be warm, and so is not timed.
    fn is_due(&self, case: &[Self], budget_s: f64) -> bool {
        let (done, Timing { least_batches, most_batches, .. }) = (self.times_ns.len(), self.timing);
        // The first numbers should come early.
        let is_first = self.seat.replicates == 0;
        let is_wanted = done < least_batches
            || (done < most_batches && !is_first && case.iter().any(|rival| self.is_blurred_with(rival)));
        (done < self.timing.usual_batches && self.seat.awaits_first_look())
            || (is_wanted && !self.seat.has_spent(budget_s))
    }

    fn faster_half(&self) -> &[f64] {
        &self.times_ns[..self.times_ns.len().div_ceil(2)]
    }

    /// A mean, to average over layouts; of the faster half, since disturbances only add time. A batch
    /// that is one tick longer counts too, or the clock would always be rounded down.
    fn call_ns(&self, tick_ns: f64) -> f64 {
        // Not exactly one tick, since the tick is only measured.
        let slack_ns = 1.1 * tick_ns / f64::from(self.timing.size.calls);
        let longest_ns = self.faster_half().last().map_or(0.0, |ns| ns + slack_ns);
        mean(&self.times_ns[..self.times_ns.partition_point(|&ns| ns <= longest_ns)])
    }

    /// Roughly the relative error of [`Self::call_ns`]. It only decides where time is spent, and is not evidence.
    fn error(&self) -> f64 {
        /// For normal noise: the faster half's standard error in one batch, over its distance from the median.
        const ERROR_PER_DISTANCE: f64 = 1.3;
        /// A lone batch has no scatter to judge by, only its distance from earlier replicates.
        const LONE_ERROR: f64 = 0.02;
        match self.times_ns[..] {
            [] => 0.0,
            [lone_ns] => (lone_ns / self.seat.call_ns - 1.0).max(LONE_ERROR),
            ref all => {
                let distance = all[all.len().div_ceil(2)] / mean(self.faster_half()) - 1.0;
                ERROR_PER_DISTANCE * distance / (all.len() as f64).sqrt()
            }
        }
    }

    /// The same from either side, so that the two go on together and meet the same conditions.
    fn is_blurred_with(&self, rival: &Self) -> bool {
        let gap = (self.seat.call_ns / rival.seat.call_ns).ln().abs();
        self.seat.contender != rival.seat.contender
            && self.error().max(rival.error()) > (ERROR_IN_GAPS * gap).max(LEAST_ERROR)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl<L: Host> Replicate<'_, L> {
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
            let jitter = random.random();
            for seat in &mut entry.seats {
                turns.push(Turn { timing: self.pace.timing(seat, jitter), seat, times_ns: Vec::new() });
            }
        }
        loop {
            let mut due = Vec::new();
            for case in turns.chunk_by_mut(|a, b| a.seat.case == b.seat.case) {
                let is_due: Vec<_> = case.iter().map(|turn| turn.is_due(case, self.pace.budget_s)).collect();
                let first = due.len();
                due.extend(case.iter_mut().zip(is_due).filter_map(|(turn, is_due)| is_due.then_some(turn)));
                due[first..].shuffle(random);
            }
            if due.is_empty() {
                break;
            }
            for Turn { seat, timing, times_ns } in due {
                let member = &mut crew.members[seat.contender];
                if !times_ns.is_empty() && timing.reloads {
                    self.load(member, seat).await?;
                }
                let call_ns = self.batch(member, seat, timing.size, Part::Whole).await?;
                times_ns.insert(times_ns.partition_point(|&ns| ns < call_ns), call_ns);
            }
        }

        let mut samples = Vec::new();
        for turn in turns {
            if turn.times_ns.is_empty() {
                samples.push(None);
                continue;
            }
            let (call_ns, contender) = (turn.call_ns(self.pace.tick_ns), turn.seat.contender);
            let mut cast_share = None;
            if self.plan.contenders[contender].is_bridged() {
                let (member, seat, size) = (&mut crew.members[contender], &mut *turn.seat, turn.timing.size);
                let time_ns = async |part| self.batch(member, seat, size, part).await;
                cast_share = crate::cast_share::measure(turn.times_ns.len(), time_ns).await?;
            }
            let calls = turn.times_ns.len() as u64 * u64::from(turn.timing.size.calls);
            samples.push(Some(Sample { call_ns, calls, cast_share }));
        }
        Ok(samples)
    }
}
