//! How much of a bridged contender's time its casts take.

use tensormark_protocol::{Batch, Part};
use tensormark_report::stats::median;

use crate::budget::Budget;
use crate::schedule::BatchSizing;
use crate::{Host, WorkerError};

/// The first may run code that is not optimized yet, and any may be disturbed.
const MOST_ROUNDS: f64 = 7.0;
const SPAN_NS: f64 = 2e6;
/// Slow calls get fewer rounds: as many as fit in this.
const ALL_NS: f64 = 200e6;

/// Times the casts and the operation apart, in turn, and divides the casts by the sum of the two.
///
/// Divided by the whole call, which was timed at another moment, noise of a tenth would turn 90% into 100%.
pub(super) async fn measure<H: Host>(
    host: &H,
    worker: &H::Worker,
    slot: u32,
    call_ns: f64,
    sizing: &BatchSizing,
    budget: Budget,
) -> Result<Option<f64>, WorkerError> {
    let calls = sizing.calls(SPAN_NS.max(sizing.batch_ns()), call_ns, 0);
    let batch = |part| (worker, Batch { slot, calls, part, tick_ns: sizing.tick_ns, ..Batch::default() });
    let mut shares = Vec::new();
    for _ in 0..(ALL_NS / call_ns).clamp(1.0, MOST_ROUNDS) as u32 {
        let limit_s = budget.limit_s(call_ns * f64::from(calls));
        let times = host.time_ns(&[batch(Part::Casts), batch(Part::Operation)], limit_s).await;
        let times = times.map_err(|(_, error)| budget.reword(error))?;
        shares.extend(Some(times[0] / (times[0] + times[1])).filter(|share| share.is_finite()));
    }
    Ok((!shares.is_empty()).then(|| median(shares)))
}
