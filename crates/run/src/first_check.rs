//! Every contender loads a case and answers once, and only right answers are timed.

use futures_util::future::join_all;
use tensormark_protocol::{CheckReply, CheckRequest, CheckResult, Loaded, Output, Task};
use tensormark_report::{CaseReport, ContenderResult, Environment, Status};
use tensormark_suite::support::{unsupported_reason, uses_our_allocator};
use tensormark_suite::{Case, Contender, Plan, Suite};

use crate::crew::{Crew, Member};
use crate::entry::Seat;
use crate::pace::Pace;
use crate::{Host, Worker, WorkerError};

/// A slow machine's rate for copying an output to the page.
const COPIED_BYTES_PER_S: f64 = 100e6;

pub struct FirstCheck {
    /// One per contender, in the order given.
    pub outputs: Vec<Result<FirstOutput, WorkerError>>,
    /// With one result for each of `outputs` that is `Ok`.
    pub reply: Result<CheckReply, WorkerError>,
}

pub struct FirstOutput {
    loaded: Loaded,
    call_ns: f64,
    bytes: u64,
    digest: u64,
}

/// Loads `case` into each worker's `slot`, calls it once, and has the outputs judged together.
/// Of `suite`, only the seed and the settings are read.
pub async fn first_check<L: Host>(
    host: &L,
    suite: &Suite,
    case: &Case,
    slot: usize,
    mut contenders: Vec<(&mut Member<'_, L>, Contender)>,
) -> FirstCheck {
    let task =
        |contender: &Contender| Task { case: case.clone(), contender: contender.clone(), seed: suite.seed };
    let loads =
        join_all(contenders.iter_mut().map(|(member, contender)| member.load(slot, task(contender)))).await;

    // One at a time, since the first call's time is reported.
    let pace = Pace::new(&suite.benchmark, &Environment::default());
    let (mut outputs, mut to_judge) = (Vec::new(), Vec::new());
    for ((member, contender), loaded) in contenders.into_iter().zip(loads) {
        let call = async {
            let (loaded, limit_s) = (loaded?, pace.limit_s(0.0) + copying_s(case, &contender));
            let answer = member.ask(async |worker| worker.answer(slot as u32, limit_s).await).await;
            pace.within_budget(answer.as_ref().map(|(ns, _)| *ns).map_err(WorkerError::clone))?;
            let (call_ns, tensor) = answer?;
            let (bytes, digest) = (tensor.bytes.len() as u64, tensor.digest());
            to_judge.push(Output { contender, tensor });
            Ok(FirstOutput { loaded, call_ns, bytes, digest })
        };
        outputs.push(call.await);
    }
    if to_judge.is_empty() {
        return FirstCheck { outputs, reply: Ok(CheckReply::default()) };
    }
    let request = CheckRequest {
        case: case.clone(),
        seed: suite.seed,
        outputs: to_judge,
        keep_outputs: suite.keep_outputs,
        measure_accuracy: suite.benchmark.enable_accuracy_testing,
    };
    FirstCheck { outputs, reply: host.check(request).await }
}

/// How much longer than its call a request may take that brings the output back.
pub(super) fn copying_s(case: &Case, contender: &Contender) -> f64 {
    case.checked_bytes(contender.dtype) as f64 / COPIED_BYTES_PER_S
}

/// Fills in all of `row` but its times. Fails only if the checker does, for then no answer is checked.
pub(super) async fn admit<L: Host>(
    case: usize,
    row: &mut CaseReport,
    plan: &Plan,
    pace: &Pace,
    host: &L,
    crew: &mut Crew<'_, L>,
) -> Result<Vec<Seat>, WorkerError> {
    let mut able = Vec::new();
    for (member, contender) in crew.members.iter_mut().zip(&plan.contenders) {
        match unsupported_reason(contender, &plan.cases[case]) {
            Some(reason) => row.results[member.contender].end(Status::Unsupported, reason),
            None => able.push((member, contender.clone())),
        }
    }
    let places: Vec<_> = able.iter().map(|(member, _)| member.contender).collect();
    let FirstCheck { outputs, reply } = first_check(host, &plan.suite, &plan.cases[case], case, able).await;

    let mut seats = Vec::new();
    for (contender, output) in places.into_iter().zip(outputs) {
        let result = &mut row.results[contender];
        match output {
            Ok(FirstOutput { loaded, call_ns, bytes, digest }) => {
                let moved_bytes = loaded.stored_bytes + bytes;
                (result.stored_bytes, result.notes) = (Some(loaded.stored_bytes), loaded.notes);
                (result.first_call_ns, result.moved_bytes) = (Some(call_ns), Some(moved_bytes));
                let (spent_ns, call_ns) = (call_ns, call_ns.max(pace.tick_ns));
                seats.push(Seat {
                    case,
                    contender,
                    moved_bytes,
                    digest,
                    call_ns,
                    spent_ns,
                    ..Seat::default()
                });
            }
            Err(fault) => fault.end(result),
        }
    }
    let reply = reply?;
    row.reference = reply.reference;
    for (seat, checked) in seats.iter().zip(reply.results) {
        record(checked, &mut row.results[seat.contender]);
    }

    let profiles = crew.members.iter_mut().zip(&mut row.results);
    join_all(profiles.map(|(member, result)| profile(case, plan, pace, member, result))).await;
    for seat in &mut seats {
        seat.spent_ns += row.results[seat.contender].peak_bytes.map_or(0.0, |_| seat.call_ns);
    }
    seats.retain(|seat| row.results[seat.contender].status == Status::default());
    Ok(seats)
}

async fn profile<L: Host>(
    case: usize,
    plan: &Plan,
    pace: &Pace,
    member: &mut Member<'_, L>,
    result: &mut ContenderResult,
) {
    let visible = uses_our_allocator(plan.contenders[member.contender].engine);
    let Some(call_ns) =
        result.first_call_ns.filter(|_| visible && plan.suite.benchmark.enable_memory_profiling)
    else {
        return;
    };
    match member.ask(async |worker| worker.peak_bytes(case as u32, pace.limit_s(call_ns)).await).await {
        Ok(bytes) => result.peak_bytes = Some(bytes),
        Err(fault) => fault.end(result),
    }
}

fn record(checked: CheckResult, result: &mut ContenderResult) {
    match (checked.fault, checked.unchecked) {
        (Some(fault), _) => result.end(Status::Wrong, fault),
        (None, Some(why)) => result.end(Status::Unchecked, why),
        (None, None) => {}
    }
    result.notes.extend(checked.notes);
    result.checked_elements = checked.checked_elements;
    result.worst_element = checked.worst_element;
    result.accuracy = checked.accuracy;
    result.tensor_stats = Some(checked.tensor_stats);
    result.output = checked.output;
}
