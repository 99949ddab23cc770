//! Sorting, filtering and paging the table.

use std::sync::Arc;
use tensormark_view::table::Rows;

use tensormark_report::{ContenderResult, Report};
use tensormark_view::chart::Shown;
use tensormark_view::chart::listing::{Listing, RowText, page_range, rows_per_page};
use tensormark_view::table::Column;

use crate::reports::{ABC, layers, report, shown, timed, wrong};

fn two_cases() -> Report {
    let results = vec![[timed(4.0), timed(2.0), wrong()], [timed(3.0), timed(5.0), timed(1.0)]];
    report(ABC, &layers(&["n=128", "n=64"]), results)
}

fn listed(listing: &Listing, shown: &Shown) -> String {
    let name = |id| shown.row(id).map(|row| format!("{}{}", row.result().contender, id.case)).unwrap();
    listing.rows(shown).into_iter().map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_header_sorts_up_then_down_then_not_at_all_with_empty_cells_last() {
    let (shown, mut listing) = (shown(&two_cases()), Listing::default());
    for expected in ["c1 b0 a1 a0 b1 c0", "b1 a0 a1 b0 c1 c0", "a0 b0 c0 a1 b1 c1"] {
        listing.cycle_sort(Column::Median);
        assert_eq!(listed(&listing, &shown), expected);
    }
    listing.cycle_sort(Column::Case);
    assert_eq!(listed(&listing, &shown), "a1 b1 c1 a0 b0 c0");
    listing.cycle_sort(Column::Verdict);
    assert_eq!(listed(&listing, &shown), "c1 b0 b1 a0 a1 c0");
}

#[test]
fn a_filter_needs_every_word_and_the_chosen_kind() {
    let shown = shown(&two_cases());
    let filtered = |search: &str, kind| listed(&Listing { search: search.into(), kind, sort: None }, &shown);
    assert_eq!(filtered(" N=64  faster", None), "c1");
    assert_eq!(filtered("matmul", Some("faster")), "b0 c1");
    assert_eq!(filtered("", Some("wrong")), "c0");
    assert_eq!(filtered("conv", None), "");
}

#[test]
fn a_row_keeps_its_id_and_its_style_under_any_baseline() {
    let report = Arc::new(two_cases());
    let as_run = Shown::new(report.clone(), 0, false);
    for (baseline, first) in [(1, "b"), (2, "c"), (7, "a")] {
        let rebased = Shown::new(report.clone(), baseline, false);
        assert_eq!(rebased.report.contenders()[0], first);
        for id in Listing::default().rows(&as_run) {
            let [before, after] = [&as_run, &rebased].map(|shown| {
                let row = shown.row(id).unwrap();
                (row.result().contender.clone(), shown.style(row.contender))
            });
            assert_eq!(before, after);
        }
    }
    assert_eq!(report.rebased(2).comparison(1, 1), report.with_baseline(2).cases[1].results[1].comparison);
}

#[test]
fn a_run_in_progress_is_waiting_and_has_no_star_yet() {
    let early = ContenderResult { samples_ns: vec![2_000_000], ..timed(2.0) };
    let report =
        Arc::new(report(ABC, &layers(&["x"]), vec![[timed(1.0), early, ContenderResult::default()]]));
    let texts = |running| {
        let shown = Shown::new(report.clone(), 0, running);
        let text =
            |row| RowText::new(&shown, row, &[Column::Verdict], tensormark_view::table::time_unit(&report));
        shown
            .report
            .rows()
            .map(text)
            .map(|it| format!("{}: {}", it.contender, it.cells[0].1))
            .collect::<Vec<_>>()
    };
    assert_eq!(texts(true), ["a: baseline", "b: still measuring", "c: waiting"]);
    assert_eq!(texts(false), ["a: baseline", "b: undecided", "c: cancelled"]);
}

#[test]
fn a_page_holds_whole_cases_and_is_never_past_the_end() {
    assert!((1..=24).all(|contenders| rows_per_page(contenders).is_multiple_of(contenders)));
    assert_eq!([page_range(25, 10, 1), page_range(25, 10, 9), page_range(0, 10, 3)], [10..20, 20..25, 0..0]);
}
