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
    times_ns: Vec<f64>,
}

impl Turn<'_> {
    /// A seat whose budget ran out may not be warm, so it is timed only if it has no sample at all.
    fn is_due(&self, budget_s: f64) -> bool {
        let done = self.times_ns.len() as u64;
        (done == 0 && self.seat.replicates() == 0)
            || (done < self.timing.batches && !self.seat.has_spent(budget_s))
    }

    /// A mean, to average over layouts; without the slowest quarter, since disturbances only add time.
    fn call_ns(&mut self) -> f64 {
        self.times_ns.sort_by(f64::total_cmp);
        let kept = &self.times_ns[..(self.times_ns.len() * 3).div_ceil(4)];
        kept.iter().sum::<f64>() / kept.len() as f64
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
        let mut turns: Vec<Turn> = (entries.iter_mut().flat_map(|entry| &mut entry.seats))
            .map(|seat| Turn { timing: self.pace.timing(seat, random.random()), seat, times_ns: Vec::new() })
            .collect();
        loop {
            let mut due: Vec<_> = turns.iter_mut().filter(|turn| turn.is_due(self.pace.budget_s)).collect();
            if due.is_empty() {
                break;
            }
            due.chunk_by_mut(|a, b| a.seat.case == b.seat.case).for_each(|case| case.shuffle(random));
            for Turn { seat, timing, times_ns } in due {
                let member = &mut crew.members[seat.contender];
                if !times_ns.is_empty() && seat.load_s.is_some_and(|seconds| seconds < RELOAD_BELOW_S) {
                    self.load(member, seat).await?;
                }
                times_ns.push(self.batch(member, seat, *timing, false).await?);
            }
        }

        let mut samples = Vec::new();
        for mut turn in turns {
            if turn.times_ns.is_empty() {
                samples.push(None);
                continue;
            }
            let (call_ns, contender) = (turn.call_ns(), turn.seat.contender);
            let mut cast_share = None;
            if self.plan.contenders[contender].is_bridged() {
                let casts_ns = self.batch(&mut crew.members[contender], turn.seat, turn.timing, true).await?;
                cast_share = Some((casts_ns / call_ns).min(1.0));
            }
            let calls = turn.times_ns.len() as u64 * u64::from(turn.timing.calls);
            samples.push(Some(Sample { call_ns, calls, cast_share }));
        }
        Ok(samples)
    }
}
