//! Figures that must agree with the times beside them, on real kernels.

use tensormark_report::stats::Verdict;

use crate::support::Sandbox;

#[test]
fn a_far_slower_change_fails_the_gate_though_the_budget_is_spent() {
    let suite = "benchmark = { benchmark_timeout_s = 1, warmup_iterations = 1_000_000_000 }
        contenders = [{ engine = 'burn-flex' }, { engine = 'burn-flex', handicap_percent = 3000 }]
        cases = [{ op = 'matmul', inputs = [[64, 64], [64, 64]] }]";
    let (report, _) = Sandbox::new().run(suite, &["--fail-on", "regression"], 1);
    assert_eq!(report.cases[0].results[1].verdict, Some(Verdict::Slower));
}

#[test]
fn the_casts_leave_the_operation_its_share_of_the_time() {
    let suite = "margin_percent = 100
        contenders = [{ engine = 'burn-flex' }, { engine = 'burn-flex', dtype = 'f16', compute = 'f32' }]
        cases = [{ op = 'matmul', inputs = [[1, 256], [256, 256]] }]";
    let (report, _) = Sandbox::new().run(suite, &[], 0);
    let [plain, bridged] = &report.cases[0].results[..] else { panic!() };
    let alone = plain.median_ns.unwrap() / bridged.median_ns.unwrap();
    let left = 1.0 - bridged.cast_share.unwrap();
    assert!(
        (0.5..2.0).contains(&(left / alone)),
        "the casts leave {left} for an operation that takes {alone}"
    );
}
