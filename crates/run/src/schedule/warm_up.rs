//! Running the kernels of fresh copies until they have reached their optimized code.
//!
//! The slow first tier looks steady too, so steadiness proves nothing. But all copies share the browser's
//! compiler, so once no kernel has sped up for longer than its largest function takes, it has finished.

use rand::Rng;
use rand::seq::SliceRandom;
use tensormark_protocol::Batch;

use super::active_case::{ActiveCase, ContenderState};
use super::job::{Job, JobTimes, Step};
use super::sizing::{BatchSizing, MS};

/// A batch this much faster than all before it shows that new code has arrived.
const SPEED_UP: f64 = 1.25;
/// A kernel this much slower than in another copy is probably still waiting for the compiler.
const FAR: f64 = 1.6;
/// In patiences: how long to wait for such a kernel, and the longest that any waits for others' code.
const LONG_WAIT: f64 = 4.0;
/// Enough for a kernel's lesser functions to count as hot.
const HEAT_NS: f64 = 4.0 * MS;
/// Calls this long are run as seldom as can be.
const SLOW_CALL_NS: f64 = 20.0 * MS;
/// Of the patience.
const REST: f64 = 0.1;

pub(super) enum WarmUpStep {
    Probe(Job),
    Rest(f64),
    Done,
}

pub(super) struct WarmUp {
    copies: Vec<usize>,
    /// Each round probes those that are not warm yet, in this order.
    kernels: Vec<Kernel>,
    /// The next one in this round.
    at: usize,
    rests_until_s: f64,
    rest_s: f64,
    patience_s: f64,
    began_s: Option<f64>,
    /// When any kernel last sped up.
    delivered_s: f64,
}

/// One contender on one case in one copy.
struct Kernel {
    copy: usize,
    case: usize,
    contender: usize,
    best_ns: f64,
    run_ns: f64,
    calls: u64,
    sped_up_s: f64,
    probed_s: f64,
    is_warm: bool,
}

impl WarmUp {
    /// The browser inlines by the calls that it has seen, so each copy meets the cases in another order.
    /// A time that depends on the order then shows as a difference between copies.
    pub fn new(copies: &[usize], cases: &[&ActiveCase], patience_s: f64, random: &mut impl Rng) -> Self {
        let mut kernels = Vec::new();
        for &copy in copies {
            let mut order = cases.to_vec();
            match copy {
                0 => {}
                1 => order.reverse(),
                _ => order.shuffle(random),
            }
            for case in order {
                kernels.extend(case.contenders.iter().map(|state| Kernel {
                    copy,
                    case: case.case,
                    contender: state.contender,
                    best_ns: f64::INFINITY,
                    run_ns: 0.0,
                    calls: 0,
                    sped_up_s: 0.0,
                    probed_s: 0.0,
                    is_warm: false,
                }));
            }
        }
        let (copies, rest_s) = (copies.to_vec(), REST * patience_s);
        Self {
            copies,
            kernels,
            at: 0,
            rests_until_s: 0.0,
            rest_s,
            patience_s,
            began_s: None,
            delivered_s: 0.0,
        }
    }

    /// With fewer probes, since each takes time from the blocks.
    pub fn in_background(self) -> Self {
        Self { rest_s: self.patience_s / 2.0, ..self }
    }

    pub fn has_case(&self, case: usize) -> bool {
        self.kernels.iter().any(|kernel| kernel.case == case)
    }

    pub fn holds(&self, copy: usize) -> bool {
        self.copies.contains(&copy)
    }

    pub fn next(&mut self, now_s: f64, cases: &[ActiveCase], sizing: &BatchSizing) -> WarmUpStep {
        self.began_s.get_or_insert(now_s);
        let state = |kernel: &Kernel| cases.iter().find(|it| it.case == kernel.case)?.state(kernel.contender);
        let is_cold = |kernel: &Kernel| !kernel.is_warm && state(kernel).is_some();
        if !self.kernels.iter().any(is_cold) {
            return WarmUpStep::Done;
        }
        let Some(first) = self.kernels[self.at..].iter().position(is_cold) else {
            (self.at, self.rests_until_s) = (0, now_s + self.rest_s);
            return WarmUpStep::Rest(self.rest_s);
        };
        if now_s < self.rests_until_s {
            return WarmUpStep::Rest(self.rests_until_s - now_s);
        }
        self.at += first;
        let Kernel { copy, case, .. } = self.kernels[self.at];
        let together = self.kernels[self.at..].iter().take_while(|it| (it.copy, it.case) == (copy, case));
        let step = |kernel: &Kernel| {
            let state = state(kernel).filter(|_| !kernel.is_warm)?;
            let call_ns = state.call_ns;
            // Its first batch is in the first tier, and its second shows how many calls heat it.
            let span_ns =
                if kernel.calls > 0 && kernel.run_ns < HEAT_NS { HEAT_NS } else { sizing.batch_ns() };
            let calls = sizing.calls(span_ns, call_ns, sizing.owed_warm_calls(state, kernel.calls));
            let lead_in = u32::from(call_ns < MS / 2.0);
            let batch =
                Batch { slot: case as u32, lead_in, calls, tick_ns: sizing.tick_ns, ..Batch::default() };
            Some(Step { contender: kernel.contender, batch, call_ns })
        };
        WarmUpStep::Probe(Job { copy, case, reload: false, steps: together.filter_map(step).collect() })
    }

    pub fn record(&mut self, job: &Job, times: &JobTimes, case: &mut ActiveCase, sizing: &BatchSizing) {
        let mut at_s = times.began_s;
        for (step, &ns) in job.steps.iter().zip(&times.batches_ns) {
            let is_it =
                |it: &Kernel| (it.copy, it.case, it.contender) == (job.copy, job.case, step.contender);
            let place = self.kernels.iter().position(is_it).expect("the job was made from it");
            let (kernel, state) = (&mut self.kernels[place], case.state_mut(step.contender));
            let call_ns = ns.max(sizing.tick_ns) / f64::from(step.batch.calls);
            // Heating counts too, since it is what sets the compiler to work.
            if call_ns * SPEED_UP < kernel.best_ns || kernel.run_ns < HEAT_NS {
                // The new code was there when the batch began, however long ago that is.
                (kernel.sped_up_s, self.delivered_s) = (at_s, at_s);
            }
            kernel.best_ns = kernel.best_ns.min(call_ns);
            kernel.run_ns += call_ns * f64::from(step.all_calls());
            kernel.calls += u64::from(step.all_calls());
            kernel.probed_s = at_s;
            state.call_ns = state.call_ns.min(call_ns);
            self.kernels[place].is_warm = self.is_warm(&self.kernels[place], state, sizing);
            (self.at, at_s) = (place + 1, at_s + ns / 1e9);
        }
    }

    fn is_warm(&self, kernel: &Kernel, state: &ContenderState, sizing: &BatchSizing) -> bool {
        // A machine that has been slow so far gets more.
        let so_far_s = self.delivered_s - self.began_s.unwrap_or(0.0);
        let patience_s = self.patience_s.max(so_far_s / 8.0).min(LONG_WAIT * self.patience_s);
        let (silence_s, steady_s) = (kernel.probed_s - self.delivered_s, kernel.probed_s - kernel.sped_up_s);
        let long_wait_s = LONG_WAIT * self.patience_s;
        let needed_silence_s = if kernel.best_ns > FAR * state.call_ns { long_wait_s } else { patience_s };
        // Each probe of a slow kernel costs too much to wait for all the others.
        let has_its_code =
            silence_s >= needed_silence_s || (kernel.best_ns >= SLOW_CALL_NS && steady_s >= long_wait_s);
        has_its_code && sizing.owed_warm_calls(state, kernel.calls) == 0
    }
}
