//! Exit codes on real results, and the recipe of docs/ci.md.

use tensormark_report::stats::Verdict;
use tensormark_report::{Report, Status};

use crate::support::{Running, Sandbox, module_text, repository};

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

fn statuses(report: &Report) -> Vec<Vec<Status>> {
    report.cases.iter().map(|case| case.results.iter().map(|result| result.status).collect()).collect()
}

#[test]
fn the_known_faults_fail_the_run_and_get_no_verdict() {
    use Status::{Ok, Wrong};
    for (preset, expected) in [
        ("known-faults-f32", vec![vec![Ok, Ok, Wrong]; 3]),
        ("known-faults-f16", vec![vec![Ok, Wrong], vec![Ok, Wrong], vec![Wrong, Wrong]]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.tensormark(&["run", preset, "-o", "report.json"]).exits(1).says("is wrong");
        let report = sandbox.report("report.json");
        assert_eq!(statuses(&report), expected, "{preset}");
        assert!(report.rows().all(|row| row.result().status == Ok || row.result().verdict.is_none()));
    }
}

/// A real build takes minutes, so here `build` copies a ready module out of the checkout.
#[test]
fn the_recipe_passes_old_faults_and_fails_new_ones() {
    let sandbox = Sandbox::new();
    let stand_in = r#"if [ "$1" = build ]; then cp "$4/module.js" "$6"; else exec "$REAL" "$@"; fi"#;
    sandbox.script("bin/tensormark", stand_in);
    let module = module_text("candle");
    sandbox.write("checkout/module.js", &module);
    // candle is right on the first case and wrong on the second.
    let cases = r#"margin_percent = 100
        cases = [
          { op = "relu", inputs = [[4096]] },
          { op = "conv_transpose1d", inputs = [[2, 2, 3], [2, 1, 2]] },
        ]"#;
    sandbox.write("cases.toml", cases);
    let in_checkout = |script: &str| {
        let mut bash = sandbox.command("bash");
        bash.args(["-ec", &format!("PATH=$PWD/bin:$PATH; cd checkout; {script}")])
            .env("REAL", Sandbox::PROGRAM);
        Running::start(bash.env("GATE", repository().join("scripts/regression-gate"))).wait()
    };
    in_checkout(
        "git init; git add .; git -c user.name=a -c user.email=a@example.com commit --no-gpg-sign -m base",
    )
    .exits(0);
    let gate = r#""$GATE" candle HEAD ../cases.toml ../out"#;

    in_checkout(gate).exits(0);
    assert_eq!(statuses(&sandbox.report("out/report.json")), [[Status::Ok; 2], [Status::Wrong; 2]]);

    sandbox.write("checkout/module.js", module.replacen('\n', "\nthrow new Error('a bad change');\n", 1));
    in_checkout(gate).exits(1).says("Failed on 1 row");
    assert!(sandbox.read("out/report.md").contains("a bad change"));
    assert_eq!(in_checkout("git worktree list").stdout.lines().count(), 1);
}
