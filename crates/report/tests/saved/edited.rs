use serde_json::{Value, json, to_value};
use tensormark_report::{Report, RunState, WarningKind};

use crate::run;

fn edited(report: &Report, pointer: &str, value: Value) -> Result<Report, String> {
    let mut saved = to_value(report).unwrap();
    *saved.pointer_mut(pointer).unwrap() = value;
    Report::parse(&saved.to_string()).map_err(|problem| problem.to_string())
}

#[test]
fn a_conclusion_that_the_rows_do_not_support_is_refused_by_name() {
    let report = run(2).end(None);
    assert_eq!(edited(&report, "/elapsed_s", json!(0.0)).as_ref(), Ok(&report));
    for (pointer, value, expected) in [
        ("/cases", json!([report.cases[0]]), "cases: it holds 1, but its suite has 2"),
        ("/cases/0/results/1/status", json!("wrong"), "cases[0].results[1]: b is wrong, but has a speed"),
        ("/cases/1/results/0/median_ns", json!(5), "cases[1].results[0]: a is ok, but"),
        ("/cases/0/results/1/verdict", json!("slower"), "cases[0].results[1]: the samples do not give"),
        ("/cases/0/results/1/ratio/upper", json!(0.6), "cases[0].results[1]: the samples do not give"),
        ("/cases/0/fastest", json!(["a"]), "cases[0].fastest: "),
        ("/cases/0/case/count", json!(9), "totals[0]: the total of a is not the sum of its rows"),
        ("/totals/1/verdict", json!("slower"), "totals: "),
        ("/fastest_in_total", json!(["a"]), "totals: "),
        ("/method", json!(99), "method: this version opens methods 1 to 2, not 99; update tensormark"),
    ] {
        let refusal = edited(&report, pointer, value).expect_err(pointer);
        assert!(refusal.starts_with(expected), "{pointer}: {refusal}");
    }
}

#[test]
fn a_run_can_be_called_unfinished_but_not_complete() {
    assert_eq!(edited(&run(2).end(None), "/complete", json!(false)).unwrap().state(), RunState::Stopped);
    let cancelled = run(1).end(Some(WarningKind::Cancelled));
    assert_eq!(edited(&cancelled, "/complete", json!(false)).unwrap().state(), RunState::Cancelled);
    assert!(edited(&cancelled, "/complete", json!(true)).unwrap_err().contains("the run was cut short"));
}
