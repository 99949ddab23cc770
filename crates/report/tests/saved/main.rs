//! Saved reports: old ones open as they were, edited ones are refused, and a run can be followed in parts.

mod edited;
mod following;
mod format_1;

use tensormark_report::LiveReport;
use tensormark_testing::reports::{run_with, timed};

const SUITE: &str = r#"
    contenders = [{ name = "a", engine = "candle" }, { name = "b", engine = "candle" }]
    cases = [{ name = "x", op = "relu", inputs = [[8]], count = 2 }, { name = "y", op = "relu", inputs = [[9]] }]"#;

/// `b` takes half of `a`'s time in the cases that it has finished.
fn run(finished: usize) -> LiveReport {
    run_with(SUITE, vec![[timed(2.0), timed(1.0)]; finished])
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap()
}
