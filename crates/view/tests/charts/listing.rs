//! Sorting, filtering and paging the table.

use tensormark_report::{ContenderResult, Report, ReportView, WarningKind};
use tensormark_testing::reports::run_with;
use tensormark_view::chart::listing::{Listing, RowId, RowText, page_range, rows_per_page};
use tensormark_view::table::{Column, time_unit};

use crate::reports::{ABC, layers, report, timed, wrong};

fn two_cases() -> Report {
    let results = vec![[timed(4.0), timed(2.0), wrong()], [timed(3.0), timed(5.0), timed(1.0)]];
    report(ABC, &layers(&["n=128", "n=64"]), results)
}

fn listed(listing: &Listing, view: ReportView) -> String {
    let name = |id: RowId| id.row(view).map(|row| format!("{}{}", row.result().contender, id.case)).unwrap();
    listing.rows(view).into_iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_header_sorts_up_then_down_then_not_at_all_with_empty_cells_last() {
    let report = two_cases();
    let (view, mut listing) = (report.view(), Listing::default());
    for expected in ["c1 b0 a1 a0 b1 c0", "b1 a0 a1 b0 c1 c0", "a0 b0 c0 a1 b1 c1"] {
        listing.cycle_sort(Column::Median);
        assert_eq!(listed(&listing, view), expected);
    }
    listing.cycle_sort(Column::Case);
    assert_eq!(listed(&listing, view), "a1 b1 c1 a0 b0 c0");
    listing.cycle_sort(Column::Verdict);
    assert_eq!(listed(&listing, view), "c1 b0 b1 a0 a1 c0");
}

#[test]
fn a_filter_needs_every_word_and_the_chosen_kind() {
    let report = two_cases();
    let view = report.view();
    let filtered = |search: &str, kind| listed(&Listing { search: search.into(), kind, sort: None }, view);
    assert_eq!(filtered(" N=64  faster", None), "c1");
    assert_eq!(filtered("matmul", Some("faster")), "b0 c1");
    assert_eq!(filtered("", Some("wrong")), "c0");
    assert_eq!(filtered("conv", None), "");
}

#[test]
fn a_row_keeps_its_id_under_any_baseline_which_is_listed_first() {
    let report = two_cases();
    for (baseline, expected) in [(1, "b0 a0 c0 b1 a1 c1"), (2, "c0 a0 b0 c1 a1 b1"), (7, "a0 b0 c0 a1 b1 c1")]
    {
        let view = ReportView::new(&report, baseline);
        assert_eq!(listed(&Listing::default(), view), expected);
        assert_eq!(RowId { case: 1, contender: 1 }.row(view).unwrap().result().contender, "b");
    }
}

#[test]
fn a_run_in_progress_is_waiting_and_has_no_star_yet() {
    let early = ContenderResult { samples_ns: vec![2e6], ..timed(2.0) };
    let run = run_with(
        &format!("{ABC}\n{}", layers(&["x"])),
        vec![[timed(1.0), early, ContenderResult::default()]],
    );
    let texts = |report: &Report| {
        let text = |row| RowText::new(row, &[Column::Verdict], time_unit(report));
        report.rows().map(text).map(|it| format!("{}: {}", it.contender, it.cells[0].1)).collect::<Vec<_>>()
    };
    assert_eq!(texts(&run), ["a: baseline", "b: still measuring", "c: waiting"]);
    assert_eq!(
        texts(&run.end(Some(WarningKind::Cancelled))),
        ["a: baseline", "b: undecided", "c: cancelled"]
    );
}

#[test]
fn a_page_holds_whole_cases_and_is_never_past_the_end() {
    assert!((1..=24).all(|contenders| rows_per_page(contenders).is_multiple_of(contenders)));
    assert_eq!([page_range(25, 10, 1), page_range(25, 10, 9), page_range(0, 10, 3)], [10..20, 20..25, 0..0]);
}
