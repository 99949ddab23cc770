//! A report's method, and a run's time left, in words.

use tensormark_testing::reports::{run_with, timed};
use tensormark_view::chart::side_by_side::pair;
use tensormark_view::words;

#[test]
fn a_report_names_its_method_and_two_runs_say_when_theirs_differ() {
    let suite = "contenders = [{ engine = 'candle' }]\ncases = [{ op = 'relu', inputs = [[8]] }]";
    let today = run_with(suite, vec![[timed(1.0)]]).end(None);
    assert!(words::conditions(&today)[0].1.contains("one thread"));
    assert!(pair(&today, &today).caveats.is_empty());

    let earlier = tensormark_report::Report { method: 1, ..today.clone() };
    let pairing = pair(&earlier, &today);
    assert!(pairing.caveats[0].contains("different methods"));
    assert_eq!(pairing.differences.rows[0][0], "Method");
}

#[test]
fn the_time_left_is_rounded_and_left_out_when_unknown() {
    for (seconds, text) in [
        (None, "x"),
        (Some(0.0), "x"),
        (Some(0.2), "x, about 1 s left"),
        (Some(21.0), "x, about 25 s left"),
        (Some(200.0), "x, about 3 min left"),
    ] {
        assert_eq!(words::with_time_left("x".into(), seconds), text);
    }
}
