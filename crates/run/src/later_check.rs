//! Judging a call that comes after the timed ones.
//!
//! A kernel that overwrites its input or keeps state answers rightly once, and is then timed on other work.

use tensormark_protocol::{CheckRequest, Output, Task};
use tensormark_suite::Plan;

use crate::budget::Budget;
use crate::{Host, Worker, WorkerError};

/// What is wrong with one more call in `slot`, if anything. `digest` is of an output that was judged right.
///
/// An output that differs from that may still be right: the order of a sum can follow its alignment.
pub(super) async fn fault_of_a_later_call<H: Host>(
    host: &H,
    plan: &Plan,
    worker: &H::Worker,
    slot: u32,
    Task { case, contender, seed }: Task,
    digest: u64,
) -> Result<Option<String>, WorkerError> {
    let budget = Budget::of(&plan.suite);
    let output = worker.answer_unless(slot, digest, budget.answer_limit_s(&case, &contender)).await;
    let Some(tensor) = output.map_err(|error| budget.reword(error))? else { return Ok(None) };
    let outputs = vec![Output { contender, tensor }];
    let request = CheckRequest { case, seed, outputs, keep_outputs: false, measure_accuracy: false };
    let fault = host.check(request).await?.results.pop().and_then(|result| result.fault);
    Ok(fault.map(|fault| format!("the first call was right, but a later one was not: {fault}")))
}
