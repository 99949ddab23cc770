//! One pass over the cases in play: warm every worker at once, then time one kernel at a time.

use futures_util::future::join_all;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_protocol::{Batch, Part, Task};
use tensormark_suite::Plan;

use crate::crew::{Crew, Member};
use crate::entry::{Entry, Seat};
use crate::pace::{BatchSize, Pace};
use crate::timing::Sample;
use crate::warm_up::Compiler;
use crate::{Host, Worker, WorkerError};

/// One page of the machine's stack.
const STACK_WORDS: u32 = 512;
/// Odd, so that any eight batches in a row take each place in a cache line once.
const STACK_STEP: u32 = 197;

/// Why a replicate counts for nothing.
pub(super) enum Spoiled {
    Interrupted,
    Failed {
        case: usize,
        contender: usize,
        fault: WorkerError,
    },
    /// A later call's output was not right.
    Wrong {
        case: usize,
        contender: usize,
        message: String,
    },
}

pub(super) struct Replicate<'a, L> {
    pub plan: &'a Plan,
    pub pace: Pace,
    pub host: &'a L,
    /// The host's count when the replicate began.
    pub interruptions: u32,
}

impl<L: Host> Replicate<'_, L> {
    /// One sample per seat of each entry, in their order; none for a seat that is out of budget.
    pub async fn run(
        &self,
        crew: &mut Crew<'_, L>,
        entries: &mut [Entry],
    ) -> Result<Vec<Option<Sample>>, Vec<Spoiled>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.host.entropy());
        let mut seats: Vec<Vec<&mut Seat>> = crew.members.iter().map(|_| Vec::new()).collect();
        for seat in entries.iter_mut().flat_map(|entry| &mut entry.seats) {
            seat.stack_words = random.random_range(0..STACK_WORDS);
            seats[seat.contender].push(seat);
        }
        let workers = seats.iter().filter(|seats| !seats.is_empty()).count();
        let compiler = Compiler::watched_from(self.host.now_s(), workers, self.pace.cores);
        let members = crew.members.iter_mut().zip(seats);
        let mut warm_ups: Vec<_> =
            members.map(|(member, seats)| self.warm_up(member, seats, &compiler)).collect();
        // The worker that starts first is compiled first.
        warm_ups.shuffle(&mut random);
        let spoiled: Vec<_> = join_all(warm_ups).await.into_iter().filter_map(Result::err).collect();
        if !spoiled.is_empty() {
            return Err(spoiled);
        }
        let samples = self.time(crew, entries, &mut random).await.map_err(|why| vec![why])?;
        self.check_later_calls(crew, entries).await?;
        Ok(samples)
    }

    pub(super) async fn load(&self, member: &mut Member<'_, L>, seat: &mut Seat) -> Result<(), Spoiled> {
        let began_s = self.host.now_s();
        member
            .load(seat.case, Task::of(self.plan, seat.case, seat.contender))
            .await
            .map_err(|fault| failed(seat, fault))?;
        seat.load_s = Some(seat.load_s.unwrap_or(f64::INFINITY).min(self.host.now_s() - began_s));
        Ok(())
    }

    /// The time per call of one batch.
    pub(super) async fn batch(
        &self,
        member: &mut Member<'_, L>,
        seat: &mut Seat,
        BatchSize { lead_in, calls }: BatchSize,
        part: Part,
    ) -> Result<f64, Spoiled> {
        seat.stack_words = (seat.stack_words + STACK_STEP) % STACK_WORDS;
        let (slot, stack_words, tick_ns) = (seat.case as u32, seat.stack_words, self.pace.tick_ns);
        let batch = Batch { slot, lead_in, calls, part, stack_words, tick_ns };
        let limit_s = self.pace.limit_s(seat.call_ns * f64::from(lead_in + calls - 1));
        let batch_ns = member.ask(async |worker| worker.time_ns(batch, limit_s).await).await;
        if self.host.interruptions() != self.interruptions {
            return Err(Spoiled::Interrupted);
        }
        let call_ns = self.pace.within_budget(batch_ns.map(|ns| ns / f64::from(calls)));
        let call_ns = call_ns.map_err(|fault| failed(seat, fault))?;
        seat.spent_ns += call_ns * f64::from(lead_in + calls);
        Ok(call_ns)
    }
}

pub(super) fn failed(seat: &Seat, fault: WorkerError) -> Spoiled {
    Spoiled::Failed { case: seat.case, contender: seat.contender, fault }
}
