//! A case's way into play: every contender answers once, and only right answers are timed.

use futures_util::future::{join, join_all};
use tensormark_protocol::{Answer, Finding, Question};
use tensormark_report::{CaseReport, ContenderResult, Status};
use tensormark_suite::Plan;
use tensormark_suite::support::{unsupported_reason, uses_our_allocator};
use tensormark_suite::tensor::HostTensor;

use crate::crew::{Crew, Member};
use crate::entry::Seat;
use crate::pace::Pace;
use crate::{Host, Worker, WorkerError};

/// A slow machine's rate for copying an output to the page.
const COPIED_BYTES_PER_S: f64 = 100e6;

/// Fills in all of `row` but its times. Fails only if the checker does, for then no answer is checked.
pub(super) async fn admit<L: Host>(
    case: usize,
    row: &mut CaseReport,
    plan: &Plan,
    pace: &Pace,
    host: &L,
    crew: &mut Crew<'_, L>,
) -> Result<Vec<Seat>, WorkerError> {
    let loads = crew.members.iter_mut().zip(&mut row.results);
    join_all(loads.map(|(member, result)| load(case, plan, member, result))).await;

    // One at a time, since the first call's time is reported.
    let (mut seats, mut answers) = (Vec::new(), Vec::new());
    for member in crew.members.iter_mut().filter(|member| member.holds(case)) {
        let (contender, result) = (member.contender, &mut row.results[member.contender]);
        match first_call(case, plan, pace, member).await {
            Ok((ns, output)) => {
                result.first_call_ns = Some(ns);
                result.moved_bytes = result.stored_bytes.map(|stored| stored + output.bytes.len() as u64);
                seats.push(Seat {
                    case,
                    contender,
                    moved_bytes: result.moved_bytes.unwrap_or(0),
                    call_ns: ns.max(pace.tick_ns),
                    spent_ns: ns,
                    ..Seat::default()
                });
                answers.push(Answer { contender: plan.contenders[contender].clone(), output });
            }
            Err(fault) => fault.end(result),
        }
    }
    if seats.is_empty() {
        return Ok(seats);
    }

    let suite = &plan.suite;
    let question = Question {
        case: plan.cases[case].clone(),
        seed: suite.seed,
        answers,
        keep_outputs: suite.keep_outputs,
        measure_accuracy: suite.benchmark.enable_accuracy_testing,
    };
    let profiles = crew.members.iter_mut().zip(&mut row.results);
    let profiles = join_all(profiles.map(|(member, result)| profile(case, plan, pace, member, result)));
    let checked = join(host.check(question), profiles).await.0?;
    row.reference = checked.reference;
    for (seat, finding) in seats.iter_mut().zip(checked.findings) {
        let result = &mut row.results[seat.contender];
        seat.spent_ns += result.peak_bytes.map_or(0.0, |_| seat.call_ns);
        record(finding, result);
    }
    seats.retain(|seat| !row.results[seat.contender].status.is_failure());
    Ok(seats)
}

async fn load<L: Host>(case: usize, plan: &Plan, member: &mut Member<'_, L>, result: &mut ContenderResult) {
    if let Some(reason) = unsupported_reason(&plan.contenders[member.contender], &plan.cases[case]) {
        return result.end(Status::Unsupported, reason);
    }
    match member.load(case).await {
        Ok(loaded) => (result.stored_bytes, result.notes) = (Some(loaded.stored_bytes), loaded.notes),
        Err(fault) => fault.end(result),
    }
}

async fn first_call<L: Host>(
    case: usize,
    plan: &Plan,
    pace: &Pace,
    member: &mut Member<'_, L>,
) -> Result<(f64, HostTensor), WorkerError> {
    let output_bytes = plan.cases[case].output_len() * plan.contenders[member.contender].dtype.bytes();
    let limit_s = pace.limit_s(0.0) + output_bytes as f64 / COPIED_BYTES_PER_S;
    let answer = member.ask(async |worker| worker.answer(case as u32, limit_s).await).await;
    pace.within_budget(answer.as_ref().map(|(ns, _)| *ns).map_err(WorkerError::clone))?;
    answer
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

fn record(finding: Finding, result: &mut ContenderResult) {
    if let Some(fault) = finding.fault {
        result.end(Status::Wrong, fault);
    }
    result.notes.extend(finding.notes);
    result.checked_elements = finding.checked_elements;
    result.worst_element = finding.worst_element;
    result.accuracy = finding.accuracy;
    result.tensor_stats = Some(finding.tensor_stats);
    result.output = finding.output;
}
