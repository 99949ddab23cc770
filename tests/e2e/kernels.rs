//! Real kernels that panic, run out of memory or take too long, beside one that does not.

use tensormark::report::{ContenderResult, Status};

use crate::support::Sandbox;

/// The first case's result. The second case must stand, with the peak memory of its 4 MB output.
fn beside_a_sound_case(head: &str, case: &str) -> ContenderResult {
    let suite = format!("{head}\ncases = [{case}, {{ op = 'relu', inputs = [[1000, 1000]] }}]");
    let (mut report, _) = Sandbox::new().run(&suite, &[], 1);
    let sound = &report.cases[1].results[0];
    assert!(report.complete && sound.status == Status::Ok, "{sound:?}");
    assert!((4_000_000..9_000_000).contains(&sound.peak_bytes.unwrap()), "{:?}", sound.peak_bytes);
    report.cases.remove(0).results.remove(0)
}

#[test]
fn a_panic_is_reported_with_its_text() {
    let case = "{ op = 'matmul', inputs = [[1, 32], { shape = [32, 2], values = [nan] }] }";
    let result = beside_a_sound_case("contenders = [{ engine = 'ndarray', weights = 'q8s' }]", case);
    let message = result.message.unwrap();
    assert!(result.status == Status::Crashed && message.starts_with("panicked at burn-"), "{message}");
}

#[test]
fn running_out_of_memory_is_that_cases_result() {
    // Its scores take 2 GB, and the engine holds them more than once.
    let case = "{ op = 'attention', inputs = [[1, 1, 23160, 1], [1, 1, 23160, 1], [1, 1, 23160, 1]] }";
    let head = "contenders = [{ engine = 'ndarray' }]\nbenchmark.benchmark_timeout_s = 170";
    let result = beside_a_sound_case(head, case);
    let message = result.message.unwrap();
    assert!(result.status == Status::Crashed && message.starts_with("out of memory"), "{message}");
}

#[test]
fn a_call_that_would_take_hours_is_stopped() {
    let case = "{ op = 'max_pool2d', inputs = [[1, 1, 3000, 3000]], kernel = 1500, stride = 1 }";
    let head = "contenders = [{ engine = 'candle' }]\nbenchmark.benchmark_timeout_s = 2";
    let result = beside_a_sound_case(head, case);
    assert_eq!(result.status, Status::TimedOut);
    assert!(result.message.unwrap().contains("more than 2 s"));
}
