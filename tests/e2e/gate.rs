//! Exit codes on real results, and the recipe of docs/ci.md.

use tensormark::stats::Verdict;

use crate::support::Sandbox;

const CASE: &str = r#"cases = [{ op = "matmul", inputs = [[64, 64], [64, 64]] }]"#;

fn handicapped([baseline, change]: [u32; 2]) -> String {
    let side =
        |name, percent| format!("{{ name = '{name}', engine = 'candle', handicap_percent = {percent} }}");
    format!("{CASE}\ncontenders = [{}, {}]", side("base", baseline), side("change", change))
}

#[test]
fn only_a_slower_change_is_a_regression() {
    let sandbox = Sandbox::new();
    let (report, outcome) = sandbox.run(&handicapped([0, 400]), &["--fail-on", "regression"], 1);
    assert_eq!(report.cases[0].results[1].verdict, Some(Verdict::Slower));
    outcome.says("Failed on 1 row").says("slower");
    sandbox.run(&handicapped([400, 0]), &["--fail-on", "regression"], 0);
}
