//! What the CLI concludes from real engines, and the code that it exits with.

use tensormark_report::Status;

use crate::support::{Family, Page, Sandbox, Server, dist, repository};

const GATE: [&str; 2] = ["--fail-on", "regression"];

#[test]
fn a_far_slower_change_fails_the_gate_however_small_the_budget() {
    let suite = r#"
        margin_percent = 5
        benchmark = { benchmark_timeout_s = 1 }
        contenders = [
          { name = "base", engine = "burn-flex" },
          { name = "change", engine = "burn-flex", handicap_percent = 1000 },
        ]
        cases = [{ op = "matmul", inputs = [[512, 512], [512, 512]] }]"#;
    Sandbox::new().run(suite, &GATE, 1).1.says("Failed on 1 row").says("slower");
}

#[test]
fn a_gate_that_compared_nothing_does_not_pass_and_has_no_winner() {
    let suite = r#"
        contenders = [{ name = "base", engine = "burn-ndarray", dtype = "f16" }, { name = "change", engine = "burn-flex" }]
        cases = [{ op = "relu", inputs = [[4096]] }]"#;
    let (report, outcome) = Sandbox::new().run(suite, &GATE, 3);
    outcome.says("Nothing was compared").says("1 not compared").says("the only one that ran");
    assert!(report.cases[0].fastest.is_empty() && !outcome.stdout.contains('★'));
}

#[test]
fn a_run_in_which_nothing_ran_does_not_pass() {
    let suite = r#"
        contenders = [{ engine = "burn-ndarray", dtype = "f16" }]
        cases = [{ op = "matmul", inputs = [[4, 64], [64, 64]] }]"#;
    Sandbox::new().run(suite, &[], 3).1.says("Nothing ran");
}

#[test]
fn a_cast_that_does_nothing_has_no_verdict_and_an_edited_report_is_refused() {
    let suite = r#"
        margin_percent = 100
        contenders = [{ engine = "candle" }, { engine = "candle", dtype = "f16" }]
        cases = [{ op = "cast", to = "f16", inputs = [[64, 64]] }, { op = "relu", inputs = [[4096]] }]"#;
    let sandbox = Sandbox::new();
    let (report, outcome) = sandbox.run(suite, &[], 0);
    outcome.says("no verdict: unlike work");
    let cast = &report.cases[0];
    assert!(cast.results[1].status == Status::Ok && cast.fastest.is_empty());
    assert_eq!((cast.results[1].verdict, report.totals[1].verdict), (None, None));

    sandbox.write("edited.json", sandbox.read("report.json").replacen(r#""ok""#, r#""wrong""#, 1));
    sandbox.tensormark(&["show", "edited.json"]).exits(2).says("candle is wrong, but has a speed");
}

#[test]
fn the_page_shows_an_old_report_with_its_verdicts_against_either_baseline() {
    let server = Server::isolated(dist());
    let page = Page::open(Family::Chromium, &server.url);
    page.press("History");
    page.choose_file("input[type=file]", &repository().join("tests/fixtures/report-format-1-decided.json"));
    page.wait_for_text(".answer", "made by an earlier method");
    page.wait_for_text("#results-table", "47× faster");
    page.click(".results .toolbar select option[value='1']");
    page.wait_for_text(".tally", "Against candle");
    page.wait_for_text("#results-table", "47× slower");
    assert_eq!(page.console_errors(), [""; 0]);
}
