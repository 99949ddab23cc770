//! `benchmark_timeout_s` as the limit on one call.

use tensormark_suite::{Case, Contender, Suite};

use crate::WorkerError;

/// For a reply to reach the page.
const GRACE_S: f64 = 0.25;
/// A slow machine's rate for copying an output to the page.
const COPIED_BYTES_PER_S: f64 = 100e6;
/// How many times longer than expected calls may take on a machine that is suddenly busy.
pub const SLOWDOWN: f64 = 20.0;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    seconds: f64,
}

impl Budget {
    pub fn of(suite: &Suite) -> Self {
        Self { seconds: suite.benchmark.benchmark_timeout_s }
    }

    /// How long to wait for a request whose calls beyond the first should take `more_ns`.
    pub fn limit_s(self, more_ns: f64) -> f64 {
        self.seconds + GRACE_S + SLOWDOWN * more_ns / 1e9
    }

    /// The same for one call that brings its output back.
    pub fn answer_limit_s(self, case: &Case, contender: &Contender) -> f64 {
        self.limit_s(0.0) + case.checked_bytes(contender.dtype) as f64 / COPIED_BYTES_PER_S
    }

    pub fn allows(self, call_ns: f64) -> Result<(), WorkerError> {
        if call_ns > self.seconds * 1e9 {
            Err(WorkerError::TimedOut { limit_s: self.seconds })
        } else {
            Ok(())
        }
    }

    /// Words a time-out by the budget that the user knows.
    pub fn reword(self, error: WorkerError) -> WorkerError {
        match error {
            WorkerError::TimedOut { .. } => WorkerError::TimedOut { limit_s: self.seconds },
            other => other,
        }
    }
}
