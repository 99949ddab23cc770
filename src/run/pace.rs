//! How large windows and batches are. docs/method.md gives the reasons.

use super::Fault;
use super::entry::Seat;
use crate::stats::LOOKS;
use crate::suite::BenchmarkConfig;

const MS: f64 = 1e6;

/// The most cases in play. More would share the compiler's work further, but delay verdicts.
pub const WINDOW_CASES: usize = 24;
/// The most bytes of tensors in play over all workers, since wasm memory never shrinks.
pub const WINDOW_BYTES: u64 = 384 << 20;
/// A replicate admits no more cases after this long, so that first numbers come early.
pub const ADMISSION_S: f64 = 0.3;

const BATCH_NS: f64 = 0.6 * MS;
const TICKS_PER_BATCH: f64 = 20.0;
const BATCHES: u64 = 8;
/// Slow kernels get fewer batches: as many as fit in this time, or in this many ticks.
const TIMING_NS: f64 = 24.0 * MS;
const TIMING_TICKS: f64 = 80.0;
/// Longer work is split, so that budgets and pauses are noticed.
const LONGEST_BATCH_NS: f64 = 100.0 * MS;
/// After other kernels have run, the caches take about this long, and this many passes, to fill again.
const LEAD_IN_NS: f64 = 1.0 * MS;
const LEAD_IN_CALLS: u64 = 4;
/// A slow kernel gets only the passes that fit in this time.
const LONGEST_LEAD_IN_NS: f64 = 2.0 * MS;
/// For a reply to reach the page.
const GRACE_S: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub tick_ns: f64,
    pub budget_s: f64,
    least_timed_calls: u64,
    least_warm_calls: u64,
}

/// A contender's timed work on one case in one replicate.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub batches: u64,
    pub lead_in: u32,
    pub calls: u32,
}

impl Pace {
    pub fn new(config: &BenchmarkConfig, tick_ns: f64) -> Self {
        Self {
            tick_ns,
            budget_s: config.benchmark_timeout_s,
            least_timed_calls: config.iterations.unwrap_or(0),
            least_warm_calls: config.warmup_iterations.unwrap_or(0),
        }
    }

    pub fn is_coarse(&self) -> bool {
        self.tick_ns * TICKS_PER_BATCH > BATCH_NS
    }

    /// Whether `warmup_iterations` asks for more.
    pub fn owes_warm_up(&self, warmed_calls: u64) -> bool {
        warmed_calls < self.least_warm_calls
    }

    pub fn warm_up(&self, call_ns: f64, warmed_calls: u64) -> Timing {
        let calls = calls_in(BATCH_NS.max(self.tick_ns * TICKS_PER_BATCH / 2.0), call_ns);
        Timing::of(1, calls, self.least_warm_calls.saturating_sub(warmed_calls), call_ns)
    }

    /// `jitter`, from 0 to 1, varies the batch so that the clock's rounding averages out.
    pub fn timing(&self, seat: &Seat, jitter: f64) -> Timing {
        let calls =
            calls_in(BATCH_NS.max(self.tick_ns * TICKS_PER_BATCH) * (1.0 + jitter / 4.0), seat.call_ns);
        let timing_ns = TIMING_NS.max(self.tick_ns * TIMING_TICKS);
        let batches = calls_in(timing_ns, calls as f64 * seat.call_ns).min(BATCHES);
        // Every contender runs until the first look, so `iterations` is met by then.
        let replicates_left = LOOKS[0].saturating_sub(seat.replicates()).max(1) as u64;
        let owed = self.least_timed_calls.saturating_sub(seat.timed_calls).div_ceil(replicates_left);
        Timing::of(batches, calls, owed, seat.call_ns)
    }

    /// How long to wait for a request whose calls beyond the first should take `more_ns`.
    pub fn limit_s(&self, more_ns: f64) -> f64 {
        self.budget_s + GRACE_S + 20.0 * more_ns / 1e9
    }

    /// Passes a call's time unless it outlasted the budget, and words a time-out by that budget.
    pub fn within_budget(&self, call_ns: Result<f64, Fault>) -> Result<f64, Fault> {
        let timed_out = Fault::TimedOut { limit_s: self.budget_s };
        match call_ns {
            Ok(ns) if ns > self.budget_s * 1e9 => Err(timed_out),
            Err(Fault::TimedOut { .. }) => Err(timed_out),
            other => other,
        }
    }
}

impl Timing {
    /// Grows the batches, and then their number, to hold the calls that the suite asks for.
    fn of(batches: u64, calls: u64, owed_calls: u64, call_ns: f64) -> Self {
        let calls = calls.max(owed_calls.div_ceil(batches).min(calls_in(LONGEST_BATCH_NS, call_ns)));
        let batches = batches.max(owed_calls.div_ceil(calls));
        let lead_in =
            calls_in(LEAD_IN_NS, call_ns).max(LEAD_IN_CALLS).min((LONGEST_LEAD_IN_NS / call_ns) as u64);
        Self { batches, lead_in: lead_in as u32, calls: calls as u32 }
    }
}

/// At least one.
fn calls_in(span_ns: f64, call_ns: f64) -> u64 {
    (span_ns / call_ns.max(1.0)).ceil().max(1.0) as u64
}
