//! How large batches and blocks are.

use tensormark_report::{CaseReport, Environment};
use tensormark_suite::BenchmarkConfig;

use super::active_case::{ActiveCase, ContenderState};

pub(super) const MS: f64 = 1e6;

/// Short, since a shared machine changes speed within a millisecond, and rivals should meet the same.
const BATCH_NS: f64 = 0.15 * MS;
const TICKS_PER_BATCH: f64 = 20.0;
/// A fast contender's turn is as long as a call of its slowest rival, up to this.
const LONGEST_TURN_NS: f64 = 3.0 * MS;
const BLOCK_NS: f64 = 8.0 * MS;
/// Longer work is split, so that budgets and pauses are noticed.
const LONGEST_BATCH_NS: f64 = 100.0 * MS;
/// Calls this long gain nothing from warm caches, or from a second round in the same block.
const SLOW_CALL_NS: f64 = 20.0 * MS;
/// Contenders this close get the same batches. Of two equal kernels on either side of a threshold, one
/// would always get more untimed calls, and so stay ahead.
const ALIKE: f64 = 1.5;
/// From this rate up, a kernel's time depends on how much of its data the caches hold.
const STREAMING_BYTES_PER_NS: f64 = 5.0;
/// The last cache takes several passes to give up what another kernel left there.
const REFILL_CALLS: f64 = 8.0;
const REFILL_NS: f64 = 2.0 * MS;

#[derive(Clone, Copy, Debug)]
pub struct BatchSizing {
    pub tick_ns: f64,
    pub budget_s: f64,
    least_timed_calls: u64,
    least_warm_calls: u64,
}

/// What one contender does in each round of a block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    pub contender: usize,
    pub call_ns: f64,
    /// Untimed calls, which fill the caches again after a rival has run.
    pub lead_in: u32,
    /// The same in the first round, after other cases have.
    pub first_lead_in: u32,
    pub calls: u32,
    /// The clock can tell single calls, so each is timed alone.
    pub one_by_one: bool,
}

impl BatchSizing {
    pub fn new(config: &BenchmarkConfig, environment: &Environment) -> Self {
        Self {
            tick_ns: environment.clock_tick_ns,
            budget_s: config.benchmark_timeout_s,
            least_timed_calls: config.iterations.unwrap_or(0),
            least_warm_calls: config.warmup_iterations.unwrap_or(0),
        }
    }

    /// Whether the clock makes batches several times longer than they need be.
    pub fn is_coarse(&self) -> bool {
        self.batch_ns() > 3.0 * BATCH_NS
    }

    pub fn has_spent(&self, state: &ContenderState) -> bool {
        state.spent_ns >= self.budget_s * 1e9
    }

    /// Of `warmup_iterations`, in a copy that has made `calls`. They may take half the budget.
    pub(super) fn owed_warm_calls(&self, state: &ContenderState, calls: u64) -> u64 {
        if 2.0 * state.spent_ns < self.budget_s * 1e9 {
            self.least_warm_calls.saturating_sub(calls)
        } else {
            0
        }
    }

    /// Of `iterations`, for the contender that is furthest from them.
    pub(super) fn owed_timed_calls(&self, case: &ActiveCase, row: &CaseReport) -> u64 {
        let timed = case.contenders.iter().map(|state| row.results[state.contender].timed_calls).min();
        self.least_timed_calls.saturating_sub(timed.unwrap_or(0))
    }

    pub fn batch_ns(&self) -> f64 {
        BATCH_NS.max(TICKS_PER_BATCH * self.tick_ns)
    }

    /// Enough calls to last `span_ns`, or more towards those that the suite asks for.
    pub fn calls(&self, span_ns: f64, call_ns: f64, owed_calls: u64) -> u32 {
        let within = |span_ns: f64| (span_ns / call_ns.max(1.0)).round().max(1.0);
        within(span_ns).max(within(LONGEST_BATCH_NS).min(owed_calls as f64)) as u32
    }

    /// `jitter`, from 0 to 1, varies the batches and moves every threshold, alike for all contenders.
    pub(super) fn turns(&self, case: &ActiveCase, jitter: f64, owed_calls: u64) -> Vec<Turn> {
        let mut states: Vec<_> = case.contenders.iter().collect();
        states.sort_by(|a, b| a.call_ns.total_cmp(&b.call_ns));
        let slowest_ns = states.last().map_or(0.0, |state| state.call_ns);
        let (shift, mut model) = (0.8 + 0.4 * jitter, states[0]);
        let span_ns = self.batch_ns().max(slowest_ns.min(LONGEST_TURN_NS)) * shift;
        let turns = states.into_iter().map(|state| {
            if state.call_ns > model.call_ns * ALIKE * shift {
                model = state;
            }
            let calls = self.calls(span_ns.max(self.batch_ns()), model.call_ns, owed_calls);
            let [lead_in, first_lead_in] = lead_ins(model, shift, slowest_ns, calls);
            let one_by_one = model.call_ns * shift >= TICKS_PER_BATCH * self.tick_ns && owed_calls <= 1;
            Turn {
                contender: state.contender,
                call_ns: state.call_ns,
                lead_in,
                first_lead_in,
                calls,
                one_by_one,
            }
        });
        turns.collect()
    }

    /// Even, so that each contender goes first as often as last; one for slow calls.
    pub(super) fn rounds(&self, turns: &[Turn]) -> usize {
        match round_ns(turns) {
            ns if ns >= 2.0 * SLOW_CALL_NS => 1,
            ns => 2 * ((BLOCK_NS / ns / 2.0).round() as usize).max(1),
        }
    }

    pub(super) fn block_ns(&self, case: &ActiveCase) -> f64 {
        let turns = self.turns(case, 0.5, 0);
        round_ns(&turns) * self.rounds(&turns) as f64
    }
}

fn round_ns(turns: &[Turn]) -> f64 {
    turns.iter().map(|turn| turn.call_ns * f64::from(turn.lead_in + turn.calls)).sum()
}

/// For a later round, and for the first.
fn lead_ins(state: &ContenderState, shift: f64, slowest_ns: f64, calls: u32) -> [u32; 2] {
    let call_ns = state.call_ns * shift;
    let streams = state.moved_bytes as f64 >= STREAMING_BYTES_PER_NS * call_ns;
    let refill = (REFILL_NS / call_ns).min(REFILL_CALLS) as u32;
    match call_ns {
        SLOW_CALL_NS.. => [0, 0],
        _ if slowest_ns > 2.0 * call_ns.max(MS / 2.0) => [refill.max(1); 2],
        _ if streams => [1, refill.max(1)],
        _ => [u32::from(calls >= 4), refill.min(1)],
    }
}
