//! Reports made from chosen samples, and ways to look into a chart.

use tensormark_protocol::Accuracy;
use tensormark_report::{ContenderResult, Report, ReportView, Status, WarningKind};
use tensormark_suite::Number;
use tensormark_testing::reports::run_with;
use tensormark_view::chart::listing::Listing;
use tensormark_view::chart::{Chart, Mark, forest};

pub use tensormark_testing::reports::timed;

pub const ABC: &str = r#"contenders = [
    { name = "a", engine = "candle" },
    { name = "b", engine = "candle", dtype = "f16" },
    { name = "c", engine = "candle", weights = "q8_0" },
]"#;

/// With samples that would win, if they counted.
pub fn wrong() -> ContenderResult {
    ContenderResult {
        status: Status::Wrong,
        message: Some("[0] is 1, not 2".into()),
        ..lossy(0.001, 200.0, 1)
    }
}

pub fn lossy(ms: f64, snr_db: f64, stored_bytes: u64) -> ContenderResult {
    let [mse, psnr_db, snr_db, cosine_similarity, max_abs_error] =
        [0.0, snr_db, snr_db, 1.0, 0.0].map(Number);
    let accuracy = Some(Accuracy { mse, psnr_db, snr_db, cosine_similarity, max_abs_error });
    ContenderResult { accuracy, stored_bytes: Some(stored_bytes), ..timed(ms) }
}

/// One matmul per name, each of its own size.
pub fn layers(names: &[&str]) -> String {
    let layer =
        |(name, size)| format!("{{ name = '{name}', op = 'matmul', inputs = [[{size}, 32], [32, 32]] }}");
    format!("cases = [{}]", names.iter().zip(1..).map(layer).collect::<Vec<_>>().join(", "))
}

/// `results` has a row per case. Rows that it lacks stay unmeasured.
pub fn report<const N: usize>(contenders: &str, cases: &str, results: Vec<[ContenderResult; N]>) -> Report {
    let run = run_with(&format!("{contenders}\n{cases}"), results);
    let is_complete = run.cases.iter().all(|case| case.finished);
    run.end((!is_complete).then_some(WarningKind::Cancelled))
}

pub fn forest_of(view: ReportView, width: f64) -> Option<Chart> {
    forest::chart(view, &Listing::default().rows(view), width)
}

pub fn labels(chart: &Chart) -> Vec<&str> {
    let marks = chart.marks.iter();
    marks
        .filter_map(|mark| if let Mark::Text { text, .. } = mark { Some(text.as_str()) } else { None })
        .collect()
}

/// The first line of each tooltip.
pub fn spots(chart: &Chart) -> Vec<&str> {
    chart.spots.iter().filter_map(|spot| spot.text.lines().next()).collect()
}
