//! A report that only checked answers says nothing about speed.

use std::future::pending;

use futures_executor::block_on;
use tensormark_report::{Report, Status};
use tensormark_run::{Goal, pursue};
use tensormark_testing::scripted_host::{Noise, ScriptedHost, contenders, plan};
use tensormark_view::chart::side_by_side::pair;
use tensormark_view::export::Export;
use tensormark_view::words;

fn checked() -> Report {
    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 1e5);
    let plan = plan(&format!("workload = true\n{}", contenders(&[("a", 0.0), ("b", 0.0)])), 2);
    block_on(pursue(Goal::Check, &plan, &&host, pending(), |_, _| {}))
}

#[test]
fn the_answer_and_the_tally_count_right_answers() {
    let mut report = checked();
    assert_eq!(words::answer(&report), "All 4 answers are right.");
    report.cases[0].results[1].end(Status::Wrong, "it is off".into());
    report.cases[1].results[0].end(Status::Unsupported, "it has none".into());
    assert_eq!(words::answer(&report), "2 of 3 answers are right; b is wrong in 1 case.");
    assert_eq!(words::tally_line(report.view()).unwrap(), "2 right, 1 wrong, 1 unsupported.");
}

#[test]
fn no_export_speaks_of_speed() {
    let report = checked();
    let text = |export: Export| String::from_utf8(export.write(&report)).unwrap();
    for text in [Export::Markdown, Export::Csv].map(|export| text(export).to_lowercase()) {
        for word in ["fast", "baseline", "ratio ", "ratio,", "p95", "_ns", "µs)", "flop", "total", "margin"]
        {
            assert!(!text.contains(word), "`{word}` in:\n{text}");
        }
    }
    let report = Report::parse(&text(Export::Json)).unwrap();
    assert!(report.totals.is_empty() && report.rows().all(|row| row.result().first_call_ns.is_none()));
    let comparison = report.view().comparison(0, 1).unwrap();
    assert!(!comparison.comparable && comparison.reasons[0].message.contains("nothing was timed"));
    assert_eq!(pair(&report, &report).caveats[0], "A only checked answers, so it has no times.");
}
