use serde_json::{Value, json, to_value};
use sha2::{Digest, Sha256};
use tensormark_report::bundle::Bundle;
use tensormark_report::stats::Verdict;
use tensormark_report::{Changes, LiveReport, Report, ReportView, RunState, Standing};

use crate::json;

/// These were written by the release of format 1.
const REPORT: &str = include_str!("../../../../tests/fixtures/report-format-1.json");
/// With a sweep, a wrong answer, a cast that does nothing, a quantized contender and stability trials.
const DECIDED: &str = include_str!("../../../../tests/fixtures/report-format-1-decided.json");
const CANCELLED: &str = include_str!("../../../../tests/fixtures/report-format-1-cancelled.json");
const DATABASE: &str = include_str!("../../../../tests/fixtures/database-format-1.json");

fn assert_holds(new: &Value, old: &Value, at: &str) {
    match old {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, old)| assert_holds(&new[key], old, &format!("{at}.{key}")));
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().unwrap().len(), items.len(), "{at}");
            items.iter().enumerate().for_each(|(index, old)| assert_holds(&new[index], old, at));
        }
        _ => assert!(new == old || at == ".format", "{at}: {old} became {new}"),
    }
}

#[test]
fn every_saved_value_is_kept_and_survives_saving_again() {
    for (text, state) in
        [(REPORT, RunState::Complete), (DECIDED, RunState::Complete), (CANCELLED, RunState::Cancelled)]
    {
        let report = Report::parse(text).unwrap();
        assert!(report.format == 2 && report.is_by_earlier_method() && report.state() == state);
        assert_holds(&to_value(&report).unwrap(), &serde_json::from_str(text).unwrap(), "");
        assert_eq!(Report::parse(&json(&report)).unwrap(), report);
    }
}

#[test]
fn verdicts_stand_that_todays_rule_would_not_give() {
    let mut old: Value = serde_json::from_str(REPORT).unwrap();
    old["cases"][0]["results"][1]["verdict"] = json!("faster");
    old["totals"][1]["verdict"] = json!("faster");
    let report = Report::parse(&old.to_string()).unwrap();
    assert_eq!(report.cases[0].judge(0, 1, &report.rule()).unwrap().verdict, Verdict::Undecided);

    let verdicts = |view: ReportView, contender| {
        [view.row(0, contender).unwrap().judgement(), view.total_judgement(contender)]
            .map(|it| it.unwrap().verdict)
    };
    assert_eq!(verdicts(report.view(), 1), [Verdict::Faster; 2]);
    assert_eq!(verdicts(ReportView::new(&report, 1), 0), [Verdict::Slower; 2]);
    assert_eq!(report.total_standing(), Standing::Winner(1));
}

#[test]
fn an_old_report_must_still_agree_with_itself() {
    let wrong = REPORT.replacen(r#""status": "ok""#, r#""status": "wrong""#, 1);
    assert_eq!(Report::parse(&wrong).unwrap_err().field, "cases[0].results[0]");
}

#[test]
fn the_saved_digests_are_those_of_the_bundles() {
    for text in [REPORT, DECIDED, CANCELLED] {
        let report = Report::parse(text).unwrap();
        let mut checked = 0;
        for (case, row) in report.cases.iter().enumerate() {
            for (contender, result) in row.results.iter().enumerate().skip(1) {
                let inputs = &result.comparison.as_ref().unwrap().inputs;
                let merging = tensormark_report::Merging::of(row, 0, contender, &report.rule());
                let bundles = |side| Bundle::series(&report, case, side, merging);
                for (bundle, saved) in
                    bundles(0).zip(&inputs.baseline).chain(bundles(contender).zip(&inputs.candidate))
                {
                    assert_eq!(format!("{:x}", Sha256::digest(bundle.files()[0].1)), saved.manifest_sha256);
                    checked += 1;
                }
            }
        }
        assert!(checked > 0 && checked == text.matches("manifest_sha256").count());
    }
}

#[test]
fn a_run_that_was_left_in_the_history_opens_with_its_later_rows() {
    let stores = &serde_json::from_str::<Value>(DATABASE).unwrap()["stores"];
    let [snapshot, row] = [&stores["reports"][1][1], &stores["cases"][0][1]].map(|it| it.as_str().unwrap());
    let report = LiveReport::restore(snapshot, &Changes { parts: vec![(0, row.into())] }).unwrap().abandon();
    assert_holds(&to_value(&report.cases[0]).unwrap(), &serde_json::from_str(row).unwrap(), "");
    assert_eq!((report.state(), report.totals.len()), (RunState::Stopped, 3));
    assert_eq!(Report::parse(&json(&report)).unwrap(), report);
}
