//! What the first check and the later one do to a run.

use tensormark_report::{ContenderResult, Status};
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, plan};

/// The result of the fastest of three contenders. The other two must stand.
fn result_of(act: Act) -> ContenderResult {
    let mut host = ScriptedHost::new(1, Noise::QUIET, |_, _| 1e6);
    host.acts.push(("0", "b", act));
    let mut report = host.run(&plan(&contenders(&[("a", 50.0), ("b", 0.0), ("c", 100.0)]), 1));
    let result = report.cases[0].results.remove(1);
    assert!(report.complete && report.cases[0].results.iter().all(|other| other.status == Status::Ok));
    assert_eq!(report.cases[0].fastest, [if result.status == Status::Ok { "b" } else { "a" }]);
    result
}

#[test]
fn a_kernel_that_goes_wrong_on_a_later_call_is_wrong_and_keeps_no_times() {
    for batches in [1, 8] {
        let result = result_of(Act::AnswerWronglyLater(batches));
        assert_eq!((result.status, result.verdict, result.median_ns), (Status::Wrong, None, None));
        assert!(result.samples_ns.is_empty() && result.message.unwrap().contains("a later one"));
    }
}

#[test]
fn a_later_answer_may_differ_if_it_is_right() {
    assert_eq!(result_of(Act::AnswerVariously).status, Status::Ok);
}

#[test]
fn an_unchecked_answer_is_not_timed_and_is_no_failure() {
    let result = result_of(Act::AnswerUncheckably);
    assert_eq!((result.status, result.verdict, result.timed_calls), (Status::Unchecked, None, 0));
    assert!(!result.status.is_failure() && result.message.unwrap() == "use a wider dtype");
}
