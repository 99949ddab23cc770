//! One pass over the cases in play: warm every worker at once, then time one kernel at a time.

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::crew::{Crew, Member};
use super::entry::{Entry, Seat};
use super::pace::{Pace, Timing};
use super::{Fault, Lab, Worker};
use crate::stats::median;
use crate::suite::Plan;
use crate::worker::protocol::Batch;

/// What one seat measured in one replicate.
pub(super) struct Sample {
    pub call_ns: f64,
    pub calls: u64,
    pub cast_share: Option<f64>,
}

/// Why a replicate counts for nothing.
pub(super) enum Spoiled {
    Interrupted,
    Failed { case: usize, contender: usize, fault: Fault },
}

pub(super) struct Replicate<'a, L> {
    pub plan: &'a Plan,
    pub pace: Pace,
    pub lab: &'a L,
    /// The lab's count when the replicate began.
    pub interruptions: u32,
}

impl<L: Lab> Replicate<'_, L> {
    /// One sample per seat of each entry, in their order.
    pub async fn run(
        &self,
        crew: &mut Crew<'_, L>,
        entries: &mut [Entry],
    ) -> Result<Vec<Vec<Sample>>, Vec<Spoiled>> {
        let mut seats: Vec<Vec<&mut Seat>> = crew.members.iter().map(|_| Vec::new()).collect();
        for seat in entries.iter_mut().flat_map(|entry| &mut entry.seats) {
            seats[seat.contender].push(seat);
        }
        let warm_ups = crew.members.iter_mut().zip(seats).map(|(member, seats)| self.warm_up(member, seats));
        let spoiled: Vec<_> = join_all(warm_ups).await.into_iter().filter_map(Result::err).collect();
        if !spoiled.is_empty() {
            return Err(spoiled);
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.lab.entropy());
        let mut samples = Vec::new();
        for entry in entries {
            samples.push(self.time(crew, &mut entry.seats, &mut random).await.map_err(|why| vec![why])?);
        }
        Ok(samples)
    }

    /// Takes the cases in turn, so that each one's code is compiled while the others run.
    async fn warm_up(&self, member: &mut Member<'_, L>, seats: Vec<&mut Seat>) -> Result<(), Spoiled> {
        let mut cold: Vec<_> = seats.into_iter().map(|seat| (seat, 0.0, 0)).collect();
        while !cold.is_empty() {
            for (seat, warmed_ns, warmed_calls) in std::mem::take(&mut cold) {
                if !member.holds(seat.case) {
                    member.load(seat.case).await.map_err(|fault| failed(seat, fault))?;
                }
                let calls = self.pace.warm_up(seat.call_ns, warmed_ns, warmed_calls);
                if let Some(calls) = calls.filter(|&calls| seat.can_afford(calls + 1, self.pace.budget_s)) {
                    let call_ns =
                        self.batch(member, seat, Timing { batches: 1, lead_in: 0, calls }, false).await?;
                    seat.call_ns = call_ns.max(self.pace.tick_ns / f64::from(calls));
                    cold.push((
                        seat,
                        warmed_ns + call_ns * f64::from(calls),
                        warmed_calls + u64::from(calls),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Interleaves one case's contenders, in a new random order each round.
    async fn time(
        &self,
        crew: &mut Crew<'_, L>,
        seats: &mut [Seat],
        random: &mut impl Rng,
    ) -> Result<Vec<Sample>, Spoiled> {
        let timing =
            |seat: &Seat| self.pace.timing(seat.call_ns, seat.timed_calls, seat.replicates, random.random());
        let timings: Vec<Timing> = seats.iter().map(timing).collect();
        let mut times = vec![Vec::new(); seats.len()];
        let mut order: Vec<usize> = (0..seats.len()).collect();
        while !order.is_empty() {
            order.shuffle(random);
            for &index in &order {
                let seat = &mut seats[index];
                times[index]
                    .push(self.batch(&mut crew.members[seat.contender], seat, timings[index], false).await?);
            }
            order.retain(|&index| {
                (times[index].len() as u64) < timings[index].batches
                    && !seats[index].has_spent(self.pace.budget_s)
            });
        }

        let mut samples = Vec::new();
        for ((seat, timing), times) in seats.iter_mut().zip(timings).zip(times) {
            let (calls, call_ns) = (times.len() as u64 * u64::from(timing.calls), median(times));
            let mut cast_share = None;
            if self.plan.contenders[seat.contender].is_bridged() {
                let casts_ns = self.batch(&mut crew.members[seat.contender], seat, timing, true).await?;
                cast_share = Some((casts_ns / call_ns).min(1.0));
            }
            samples.push(Sample { call_ns, calls, cast_share });
        }
        Ok(samples)
    }

    /// The time per call of one batch.
    async fn batch(
        &self,
        member: &mut Member<'_, L>,
        seat: &mut Seat,
        Timing { lead_in, calls, .. }: Timing,
        casts_only: bool,
    ) -> Result<f64, Spoiled> {
        let batch = Batch { slot: seat.case as u32, lead_in, calls, casts_only, tick_ns: self.pace.tick_ns };
        let limit_s = self.pace.limit_s(seat.call_ns * f64::from(lead_in + calls - 1));
        let batch_ns = member.ask(async |worker| worker.time_ns(batch, limit_s).await).await;
        if self.lab.interruptions() != self.interruptions {
            return Err(Spoiled::Interrupted);
        }
        let call_ns = self.pace.within_budget(batch_ns.map(|ns| ns / f64::from(calls)));
        let call_ns = call_ns.map_err(|fault| failed(seat, fault))?;
        seat.spent_ns += call_ns * f64::from(lead_in + calls);
        Ok(call_ns)
    }
}

fn failed(seat: &Seat, fault: Fault) -> Spoiled {
    Spoiled::Failed { case: seat.case, contender: seat.contender, fault }
}
