//! How much of a bridged contender's time its casts take.

use tensormark_protocol::Part;

/// The first may run code that is not optimized yet, and any may be disturbed.
const MOST_ROUNDS: usize = 3;

/// Times the casts and the operation apart, in turn, and divides the casts by the sum of the two.
///
/// Divided by the whole call, which was timed at another moment, noise of a tenth would turn 90% into 100%.
pub(super) async fn measure<E>(
    rounds: usize,
    mut time_ns: impl AsyncFnMut(Part) -> Result<f64, E>,
) -> Result<Option<f64>, E> {
    let (mut casts_ns, mut operation_ns) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..rounds.clamp(1, MOST_ROUNDS) {
        casts_ns = casts_ns.min(time_ns(Part::Casts).await?);
        operation_ns = operation_ns.min(time_ns(Part::Operation).await?);
    }
    Ok(Some(casts_ns / (casts_ns + operation_ns)).filter(|share| share.is_finite()))
}
