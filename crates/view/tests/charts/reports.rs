//! Reports made from chosen samples, and ways to look into a chart.

use std::sync::Arc;

use tensormark_protocol::Accuracy;
use tensormark_report::{ContenderResult, Environment, Report, Status};
use tensormark_suite::{Format, Number, Plan};
use tensormark_view::chart::listing::Listing;
use tensormark_view::chart::{Chart, Mark, Shown, forest};

pub const ABC: &str = r#"contenders = [
    { name = "a", engine = "candle" },
    { name = "b", engine = "candle", dtype = "f16" },
    { name = "c", engine = "candle", weights = "q8_0" },
]"#;

/// Twelve samples within 0.2% of a time.
pub fn timed(ms: f64) -> ContenderResult {
    let samples_ns =
        (0..12).map(|replicate| (ms * (1e6 + f64::from(replicate % 5) * 500.0)) as u64).collect();
    ContenderResult { status: Status::Ok, samples_ns, moved_bytes: Some(1_000), ..ContenderResult::default() }
}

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
    let plan = Plan::parse(&format!("{contenders}\n{cases}"), Format::Toml).unwrap();
    let mut report = Report::pending(&plan, Environment::default(), "2026-01-01T00:00:00Z".into());
    for (case, results) in report.cases.iter_mut().zip(results) {
        for (slot, result) in case.results.iter_mut().zip(results) {
            *slot = ContenderResult { contender: slot.contender.clone(), ..result };
        }
    }
    // Swapping the first two and back works everything out from the samples.
    report.rebased(1).rebased(1)
}

pub fn shown(report: &Report) -> Shown {
    Shown::new(Arc::new(report.clone()), 0, false)
}

pub fn forest_of(shown: &Shown, width: f64) -> Option<Chart> {
    forest::chart(shown, &Listing::default().rows(shown), width)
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
