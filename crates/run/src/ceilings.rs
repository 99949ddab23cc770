//! Measuring ceilings that the run's own results do not contradict.

use tensormark_protocol::Ceilings;
use tensormark_report::Report;

use crate::{Host, WorkerError};

const MOST_TRIES: usize = 4;
/// Lets a burst of other work pass.
const REST_S: f64 = 0.25;

/// A kernel above the arithmetic ceiling shows that other work slowed the bare loop, so that is run again.
/// Memory's ceiling has no such test: tensors that fit in a cache rightly exceed it.
pub(super) async fn measure(host: &impl Host, report: &Report) -> Result<Ceilings, WorkerError> {
    let rates = report.cases.iter().flat_map(|case| {
        case.results.iter().filter_map(|result| Some(case.flops as f64 / result.median_ns?))
    });
    let reached = rates.fold(0.0, f64::max);
    let mut best = host.ceilings().await?;
    for _ in 1..MOST_TRIES {
        if best.gflop_per_s >= reached {
            break;
        }
        host.sleep(REST_S).await;
        let Ceilings { gflop_per_s, gb_per_s } = host.ceilings().await?;
        best = Ceilings {
            gflop_per_s: best.gflop_per_s.max(gflop_per_s),
            gb_per_s: best.gb_per_s.max(gb_per_s),
        };
    }
    Ok(best)
}
