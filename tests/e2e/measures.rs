//! Figures that must agree with the times beside them, on real kernels.

use tensormark_report::stats::Verdict;

use crate::support::{Family, Page, Sandbox, Server, dist};

#[test]
fn a_far_slower_change_fails_the_gate_though_the_budget_is_spent() {
    let suite = "benchmark = { benchmark_timeout_s = 1, iterations = 20_000 }
        contenders = [{ engine = 'burn-flex' }, { engine = 'burn-flex', handicap_percent = 1000 }]
        cases = [{ op = 'matmul', inputs = [[64, 64], [64, 64]] }]";
    let (report, _) = Sandbox::new().run(suite, &["--fail-on", "regression"], 1);
    assert_eq!(report.cases[0].results[1].verdict, Some(Verdict::Slower));
    assert!(report.warnings.iter().any(|warning| warning.code == "budget_spent"));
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

#[test]
fn a_ceiling_that_the_results_exceed_is_measured_again() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    let disturb_once = "const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (message, ...rest) {
          if (message?.request !== 'Ceilings') return post.call(this, message, ...rest);
          Worker.prototype.postMessage = post;
          const data = { Ok: { gflop_per_s: 0.001, gb_per_s: 0.001 } };
          setTimeout(() => this.dispatchEvent(new MessageEvent('message', { data })));
          window.wasDisturbed = true;
        }";
    page.script(disturb_once, &[]);
    page.write_suite(
        "contenders = [{ engine = 'burn-flex' }]
        cases = [{ op = 'matmul', inputs = [['n', 32], [32, 32]], sweep = { n = [32] } }]",
    );
    page.press("Run");
    assert!(page.exported().environment.ceilings.unwrap().gflop_per_s > 0.1);
    assert_eq!(page.script("return window.wasDisturbed", &[]), true);
}
