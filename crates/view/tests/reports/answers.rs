//! Who is called fastest, in the sentence, the table and the exports.

use std::collections::HashMap;

use tensormark_report::{ContenderResult, LiveReport, Report, Status, WarningKind};
use tensormark_suite::Format;
use tensormark_testing::reports::{run_with, timed, with_status};
use tensormark_view::export::Export;
use tensormark_view::{calibrate, words};

use crate::exports::text;

const AB: &str = "contenders = [{ name = 'a', engine = 'candle' }, { name = 'b', engine = 'candle' }]";
const RELU: &str = "cases = [{ op = 'relu', inputs = [[8]] }]";

fn one_case(results: [ContenderResult; 2]) -> LiveReport {
    run_with(&format!("{AB}\n{RELU}"), vec![results])
}

/// As the saved list, the table's stars and the CSV have it.
fn fastest(report: &Report) -> Vec<String> {
    let csv = Export::Csv.write(report);
    let rows: Vec<HashMap<String, String>> =
        csv::Reader::from_reader(&csv[..]).deserialize().map(Result::unwrap).collect();
    let names: Vec<_> =
        rows.iter().filter(|row| row["fastest"] == "true").map(|row| row["contender"].clone()).collect();
    assert_eq!(text(Export::Markdown, report).matches(" ★ |").count(), names.len());
    names
}

#[test]
fn a_winner_needs_a_rival_that_it_beat() {
    for (rival, expected) in [
        (timed(2.0), "b is fastest in the one case."),
        (timed(1.0), "No contender was shown to be fastest."),
        (with_status(Status::Unsupported), "b is right in the one case, where it is the only one that ran."),
        (with_status(Status::Wrong), "b is the only right one in the one case; a is wrong in 1 case."),
        (
            with_status(Status::Unchecked),
            "b is the only right one in the one case; a is unchecked in 1 case.",
        ),
    ] {
        let has_rival = rival.status == Status::Ok;
        let report = one_case([rival, timed(1.0)]).end(None);
        assert_eq!(words::answer(&report), expected);
        assert_eq!(fastest(&report).len(), usize::from(expected.starts_with("b is fastest")));
        assert_eq!(report.cases[0].fastest.is_empty(), !has_rival);
    }
}

#[test]
fn an_unchecked_answer_is_never_right_and_has_no_speed() {
    let unchecked = |ms| ContenderResult { status: Status::Unchecked, ..timed(ms) };
    let report = one_case([unchecked(9.0), unchecked(1.0)]).end(None);
    assert_eq!(words::answer(&report), "a is unchecked in 1 case; b is unchecked in 1 case.");
    assert!(fastest(&report).is_empty() && report.rows().all(|row| row.result().median_ns.is_none()));
}

#[test]
fn a_case_that_was_still_being_sampled_has_no_fastest() {
    let mut run = one_case([timed(2.0), timed(1.0)]);
    run.cases[0].finished = false;
    let report = run.end(Some(WarningKind::Cancelled));
    assert!(report.cases[0].fastest.is_empty() && fastest(&report).is_empty());
    assert_eq!(words::answer(&report), "Unfinished: no case is done.");
}

#[test]
fn unlike_work_has_no_verdict_and_nor_has_its_total() {
    let suite = "contenders = [{ engine = 'candle' }, { engine = 'candle', dtype = 'f16' }]
        cases = [{ op = 'cast', to = 'f16', inputs = [[8]] }, { op = 'sum', inputs = [[8, 1]] }]";
    let report = run_with(suite, vec![[timed(9.0), timed(0.001)], [timed(1.0), timed(2.0)]]).end(None);
    assert_eq!(
        words::answer(&report),
        "candle is fastest in 1 of 2 cases; unlike work has no verdict in 1 of 2 cases."
    );
    assert_eq!((report.cases[0].results[1].verdict, report.totals[1].verdict), (None, None));
    assert_eq!(fastest(&report), ["candle"]);
    assert!(text(Export::Markdown, &report).contains("| candle f16 (no work) |"));
    assert!(!report.cases[0].results[1].comparison.as_ref().unwrap().comparable);
}

#[test]
fn a_float_result_never_wins_under_a_quantized_name_alone() {
    let suite = "contenders = [{ engine = 'candle' }, { engine = 'candle', weights = 'q8_0' }]
        cases = [{ op = 'relu', inputs = [[8]] }, { op = 'matmul', inputs = [[1, 32], [32, 32]] }]";
    let report = run_with(suite, vec![[timed(2.0), timed(1.0)], [timed(1.0), timed(1.0)]]).end(None);
    assert!(words::answer(&report).starts_with("candle q8_0 (ran in f32) is fastest in 1 of 2 cases"));
    assert_eq!(words::total_label(&report, 1), "candle q8_0 (ran in f32 in 1 of 2 cases)");
}

#[test]
fn contenders_that_a_setting_leaves_out_are_named() {
    let suite = format!("benchmark = {{ enable_framework_comparison = false }}\n{RELU}");
    let sent = tensormark_testing::plan(&suite).to_suite().to_text(Format::Toml);
    let markdown = text(Export::Markdown, &run_with(&sent, vec![[timed(1.0)]]).end(None));
    assert!(markdown.contains("enable_framework_comparison is false: burn-flex and candle."), "{markdown}");
}

#[test]
fn a_calibration_says_what_the_machine_resolves_or_that_it_was_cancelled() {
    let suite = calibrate::suite();
    let mut run = run_with::<0>(&suite.to_text(Format::Toml), Vec::new());
    assert_eq!(
        words::answer(&run.clone().end(Some(WarningKind::Cancelled))),
        "Unfinished: the calibration was cancelled, so it says nothing about this machine."
    );
    for (result, spec) in run.cases.iter_mut().flat_map(|case| case.results.iter_mut().zip(&suite.contenders))
    {
        let ms = 1.0 + spec.handicap_percent.unwrap_or(0.0) / 100.0;
        *result = ContenderResult { contender: result.contender.clone(), ..timed(ms) };
    }
    let markdown = text(Export::Markdown, &run.end(None));
    assert!(markdown.contains("**This machine resolves a difference of 3%."), "{markdown}");
    assert!(markdown.contains("| True difference |"));
}

#[test]
fn an_old_report_says_how_it_was_made() {
    let old = Report::parse(include_str!("../../../../tests/fixtures/report-format-1.json")).unwrap();
    assert!(text(Export::Markdown, &old).contains("made by an earlier method"));
    assert!(words::notes(&one_case([timed(1.0), timed(1.0)]).end(None)).is_empty());
}
