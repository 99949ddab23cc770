//! Judging a call that comes after the timed ones.
//!
//! A kernel that overwrites its input or keeps state answers rightly once, and is then timed on other work.

use tensormark_protocol::{CheckRequest, Output};
use tensormark_report::stats::LOOKS;

use crate::crew::{Crew, Member};
use crate::entry::{Entry, Seat};
use crate::first_check::copying_s;
use crate::replicate::{Replicate, Spoiled, failed};
use crate::{Host, Worker, WorkerError};

impl<L: Host> Replicate<'_, L> {
    /// In the workers that were just timed, for each contender whose timing may end with this replicate.
    pub(super) async fn check_later_calls(
        &self,
        crew: &mut Crew<'_, L>,
        entries: &[Entry],
    ) -> Result<(), Vec<Spoiled>> {
        let mut spoiled = Vec::new();
        for seat in entries.iter().flat_map(|entry| &entry.seats) {
            let member = &mut crew.members[seat.contender];
            let samples = seat.replicates + 1;
            let may_end =
                LOOKS.contains(&samples) || (samples > LOOKS[0] && seat.has_spent(self.pace.budget_s));
            // A worker that has just crashed holds nothing, and the replicate is then run again.
            if !may_end || !member.holds(seat.case) {
                continue;
            }
            match self.fault_of_a_call(member, seat).await {
                Ok(None) => {}
                Ok(Some(fault)) => spoiled.push(Spoiled::Wrong {
                    case: seat.case,
                    contender: seat.contender,
                    message: format!("the first call was right, but a later one was not: {fault}"),
                }),
                Err(_) if self.host.interruptions() != self.interruptions => {
                    return Err(vec![Spoiled::Interrupted]);
                }
                Err(fault) => spoiled.push(failed(seat, fault)),
            }
        }
        if spoiled.is_empty() { Ok(()) } else { Err(spoiled) }
    }

    /// An output that differs from the first may still be right: the order of a sum can follow its alignment.
    async fn fault_of_a_call(
        &self,
        member: &mut Member<'_, L>,
        seat: &Seat,
    ) -> Result<Option<String>, WorkerError> {
        let (case, contender) = (&self.plan.cases[seat.case], &self.plan.contenders[seat.contender]);
        let limit_s = self.pace.limit_s(seat.call_ns) + copying_s(case, contender);
        let call =
            async |worker: &L::Worker| worker.answer_unless(seat.case as u32, seat.digest, limit_s).await;
        let Some(tensor) = member.ask(call).await? else { return Ok(None) };
        let request = CheckRequest {
            case: case.clone(),
            seed: self.plan.suite.seed,
            outputs: vec![Output { contender: contender.clone(), tensor }],
            keep_outputs: false,
            measure_accuracy: false,
        };
        Ok(self.host.check(request).await?.results.pop().and_then(|result| result.fault))
    }
}
