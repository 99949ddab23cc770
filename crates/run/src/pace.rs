//! How large windows and batches are. docs/method.md gives the reasons.

use tensormark_report::Environment;
use tensormark_report::stats::LOOKS;
use tensormark_suite::BenchmarkConfig;

use crate::WorkerError;
use crate::entry::Seat;

const MS: f64 = 1e6;

/// The most cases in play. More would share the compiler's work further, but delay verdicts.
pub const WINDOW_CASES: usize = 24;
/// The most bytes of tensors in play over all workers, since wasm memory never shrinks.
pub const WINDOW_BYTES: u64 = 384 << 20;
/// A replicate admits no more cases after this long, so that first numbers come early.
pub const ADMISSION_S: f64 = 0.3;

const BATCH_NS: f64 = 0.5 * MS;
const TICKS_PER_BATCH: f64 = 20.0;
const BATCHES: u64 = 8;
/// Slow kernels get fewer batches: as many as fit in this time, or in this many ticks.
const TIMING_NS: f64 = 24.0 * MS;
const TIMING_TICKS: f64 = 80.0;
/// A close case on a noisy machine gets up to this many times as much. That is cheaper than replicates.
const CLOSE_FACTOR: f64 = 2.5;
/// A lone call is easily disturbed, so a close case may take a second if they are shorter than this.
const SECOND_CALL_BELOW_NS: f64 = 250.0 * MS;
/// Longer work is split, so that budgets and pauses are noticed.
const LONGEST_BATCH_NS: f64 = 100.0 * MS;
/// From this rate up, a kernel's time depends on how much of its data the caches hold.
const STREAMING_BYTES_PER_NS: f64 = 5.0;
const LEAD_IN: LeadIn = LeadIn { calls: 2, least_ns: 0.3 * MS, most_ns: 2.0 * MS };
/// The last cache takes several passes to give up what other kernels left there.
const STREAMING_LEAD_IN: LeadIn = LeadIn { calls: 8, least_ns: 2.0 * MS, most_ns: 6.0 * MS };
/// Inputs that load this quickly are loaded anew for each batch, and so get a new layout.
const RELOAD_BELOW_S: f64 = 0.002;
/// For a reply to reach the page.
const GRACE_S: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub tick_ns: f64,
    pub cores: u32,
    pub budget_s: f64,
    least_timed_calls: u64,
    least_warm_calls: u64,
}

/// Untimed calls before a batch, which fill the caches again after other kernels have run.
struct LeadIn {
    calls: u64,
    least_ns: f64,
    most_ns: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct BatchSize {
    pub lead_in: u32,
    pub calls: u32,
}

/// A contender's timed work on one case in one replicate.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub size: BatchSize,
    /// Without those that `iterations` adds.
    pub usual_batches: usize,
    pub least_batches: usize,
    pub most_batches: usize,
    pub reloads: bool,
}

impl Pace {
    pub fn new(config: &BenchmarkConfig, environment: &Environment) -> Self {
        Self {
            tick_ns: environment.clock_tick_ns,
            cores: environment.cores,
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

    /// Whether `iterations` asks for more.
    pub fn owes_timed_calls(&self, seat: &Seat) -> bool {
        seat.timed_calls < self.least_timed_calls
    }

    pub fn warm_up(&self, seat: &Seat, warmed_calls: u64) -> BatchSize {
        let calls = calls_in(BATCH_NS.max(self.tick_ns * TICKS_PER_BATCH / 2.0), seat.call_ns);
        let owed = if seat.has_spent(self.budget_s) {
            0
        } else {
            self.least_warm_calls.saturating_sub(warmed_calls)
        };
        BatchSize::of(seat.call_ns, seat.moved_bytes, calls, owed)
    }

    /// `jitter`, from 0 to 1, is shared by a case's contenders. It varies the batch, so that the clock's
    /// rounding averages out. It also moves every threshold: of two equal kernels on either side of a fixed
    /// one, the first would always get more lead-in, and so stay ahead.
    pub fn timing(&self, seat: &Seat, jitter: f64) -> Timing {
        let shift = 0.8 + 0.4 * jitter;
        let about_ns = seat.call_ns * shift;
        let calls =
            calls_in(BATCH_NS.max(self.tick_ns * TICKS_PER_BATCH) * (1.0 + jitter / 4.0), seat.call_ns);
        let timing_ns = TIMING_NS.max(self.tick_ns * TIMING_TICKS);
        let fitting = |span_ns: f64, most: u64| calls_in(span_ns, calls as f64 * about_ns).min(most);
        let usual = fitting(timing_ns, BATCHES);
        let close = fitting(CLOSE_FACTOR * timing_ns, (CLOSE_FACTOR * BATCHES as f64) as u64)
            .max(fitting(SECOND_CALL_BELOW_NS, 2));
        // Every contender runs until the first look, so `iterations` is met by then.
        let replicates_left = LOOKS[0].saturating_sub(seat.replicates).max(1) as u64;
        let owed = self.least_timed_calls.saturating_sub(seat.timed_calls).div_ceil(replicates_left);
        let owed = if seat.has_spent(self.budget_s) { 0 } else { owed };
        let size = BatchSize::of(about_ns, seat.moved_bytes, calls, owed.div_ceil(usual));
        let [least_batches, most_batches] =
            [usual, close].map(|batches| batches.max(owed.div_ceil(size.calls.into())) as usize);
        let reloads = seat.load_s.is_some_and(|seconds| seconds * shift < RELOAD_BELOW_S);
        Timing { size, usual_batches: usual as usize, least_batches, most_batches, reloads }
    }

    /// How long to wait for a request whose calls beyond the first should take `more_ns`.
    pub fn limit_s(&self, more_ns: f64) -> f64 {
        self.budget_s + GRACE_S + 20.0 * more_ns / 1e9
    }

    /// Passes a call's time unless it outlasted the budget, and words a time-out by that budget.
    pub fn within_budget(&self, call_ns: Result<f64, WorkerError>) -> Result<f64, WorkerError> {
        let timed_out = WorkerError::TimedOut { limit_s: self.budget_s };
        match call_ns {
            Ok(ns) if ns > self.budget_s * 1e9 => Err(timed_out),
            Err(WorkerError::TimedOut { .. }) => Err(timed_out),
            other => other,
        }
    }
}

impl BatchSize {
    /// Grows towards the calls that the suite asks for.
    fn of(call_ns: f64, moved_bytes: u64, calls: u64, owed_calls: u64) -> Self {
        let calls = calls.max(owed_calls.min(calls_in(LONGEST_BATCH_NS, call_ns)));
        let streams = moved_bytes as f64 >= STREAMING_BYTES_PER_NS * call_ns;
        let lead = if streams { STREAMING_LEAD_IN } else { LEAD_IN };
        let lead_in = calls_in(lead.least_ns, call_ns).max(lead.calls).min((lead.most_ns / call_ns) as u64);
        Self { lead_in: lead_in as u32, calls: calls as u32 }
    }
}

/// At least one.
fn calls_in(span_ns: f64, call_ns: f64) -> u64 {
    (span_ns / call_ns.max(1.0)).ceil().max(1.0) as u64
}
