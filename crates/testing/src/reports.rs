//! Reports made from chosen samples.

use tensormark_report::{ContenderResult, Environment, LiveReport, Status};

use crate::plan;

/// Sixteen samples within 0.2% of a time.
pub fn timed(ms: f64) -> ContenderResult {
    let samples_ns = (0..16).map(|block| ms * (1e6 + f64::from(block % 5) * 500.0)).collect();
    ContenderResult { status: Status::Ok, samples_ns, moved_bytes: Some(1_000), ..ContenderResult::default() }
}

pub fn with_status(status: Status) -> ContenderResult {
    ContenderResult {
        status,
        message: Some(format!("it is {}", status.name())),
        ..ContenderResult::default()
    }
}

/// A run of the suite that has these results so far, a row per case. A case is finished unless a result waits.
pub fn run_with<const N: usize>(suite: &str, rows: Vec<[ContenderResult; N]>) -> LiveReport {
    let mut run = LiveReport::new(&plan(suite), Environment::default(), "2026-01-01T00:00:00Z".into());
    for (case, results) in rows.into_iter().enumerate() {
        for (slot, result) in run.cases[case].results.iter_mut().zip(results) {
            *slot =
                ContenderResult { contender: slot.contender.clone(), deviation: slot.deviation, ..result };
        }
        match run.cases[case].results.iter().any(|result| result.status == Status::Waiting) {
            true => run.conclude_case(case),
            false => run.finish_case(case),
        }
    }
    run
}
