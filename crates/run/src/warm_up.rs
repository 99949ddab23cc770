//! Running a fresh worker's kernels until they have reached their optimized code.
//!
//! The slow first tier looks steady too, so steadiness proves nothing. A kernel is warm once it is
//! seen near the speed that earlier replicates found, or once nothing has sped up for a long time.

use std::cell::Cell;

use tensormark_protocol::Part;

use crate::Host;
use crate::crew::Member;
use crate::entry::Seat;
use crate::replicate::{Replicate, Spoiled};

/// A batch this much faster than all before it shows that new code has arrived.
const SPEED_UP: f64 = 1.2;
/// Of its known time, for a kernel to be warm at once.
const NEAR: f64 = 1.12;
/// The first tier is at least this much slower on a kernel's main loop.
const FAR: f64 = 1.5;
/// Longer than the optimizing compiler takes over the largest function of an engine.
const PATIENCE_S: f64 = 0.7;
/// A machine that is slow to start a worker is as slow to compile.
const PATIENCE_IN_STARTS: f64 = 8.0;
const MOST_PATIENCE_S: f64 = 5.0;
/// Enough for a kernel's lesser functions to count as hot.
const LEAST_RUN_NS: f64 = 3e6;
/// A worker rests in multiples of its last round, taken within these bounds.
const LEAST_REST_S: f64 = 0.01;
const MOST_REST_S: f64 = 0.08;
/// Longer batches take turns at the cores. Sharing one would make each look slow, and then sped up.
const LONG_BATCH_NS: f64 = 10e6;

/// When a kernel last sped up, on any worker: they all share the browser's compiler threads.
pub(super) struct Compiler {
    began_s: f64,
    /// Workers per core, and at least 1. They start together, so each start is this much slower.
    crowding: f64,
    delivered_s: Cell<f64>,
    cores: u32,
    /// The workers that are still warming up.
    workers: Cell<usize>,
    /// The cores that are not running a long batch.
    free_cores: Cell<u32>,
}

impl Compiler {
    pub fn watched_from(now_s: f64, workers: usize, cores: u32) -> Self {
        let cores = cores.max(1);
        let crowding = (workers as f64 / f64::from(cores)).max(1.0);
        Self {
            began_s: now_s,
            crowding,
            delivered_s: now_s.into(),
            cores,
            workers: workers.into(),
            free_cores: cores.into(),
        }
    }

    /// The compiler's threads give way to ours, so all the workers together leave it half the cores.
    fn rest_s(&self, round_s: f64) -> f64 {
        let rounds = (2.0 * self.workers.get() as f64 / f64::from(self.cores) - 1.0).max(1.0);
        rounds * round_s.clamp(LEAST_REST_S, MOST_REST_S)
    }

    /// A machine that has been slow so far gets more.
    fn patience_s(&self, start_s: f64) -> f64 {
        let so_far_s = self.delivered_s.get() - self.began_s;
        (PATIENCE_IN_STARTS * start_s / self.crowding).max(so_far_s / 2.0).clamp(PATIENCE_S, MOST_PATIENCE_S)
    }
}

/// One kernel's warm-up in one replicate.
struct Warming<'a> {
    seat: &'a mut Seat,
    best_ns: f64,
    run_ns: f64,
    /// Since it last sped up.
    steady_ns: f64,
    calls: u64,
}

impl Warming<'_> {
    /// Returns whether the batch was a speed-up.
    fn observe(&mut self, call_ns: f64, calls: u32) -> bool {
        let sped_up = call_ns * SPEED_UP < self.best_ns;
        self.best_ns = self.best_ns.min(call_ns);
        self.seat.call_ns = self.seat.call_ns.min(call_ns);
        self.run_ns += call_ns * f64::from(calls);
        self.steady_ns = if sped_up { 0.0 } else { self.steady_ns + call_ns * f64::from(calls) };
        self.calls += u64::from(calls);
        sped_up
    }

    /// `silence` is the time since any kernel sped up, in units of patience.
    fn is_warm(&self, silence: f64) -> bool {
        let is_hot = self.run_ns >= LEAST_RUN_NS;
        let needed_silence = match self.seat.known_ns.map(|known_ns| self.best_ns / known_ns) {
            Some(..=NEAR) => return is_hot,
            // More likely an unlucky layout or a busy machine than the first tier.
            Some(..=FAR) => 0.15,
            Some(_) => 2.0,
            None => 1.0,
        };
        // New code takes over between calls, so one slow call says nothing about the next.
        is_hot && self.calls > 1 && silence >= needed_silence
    }
}

impl<L: Host> Replicate<'_, L> {
    /// Takes one worker's cases in turn, so that each one's code is compiled while the others run.
    pub(super) async fn warm_up(
        &self,
        member: &mut Member<'_, L>,
        seats: Vec<&mut Seat>,
        compiler: &Compiler,
    ) -> Result<(), Spoiled> {
        if seats.is_empty() {
            return Ok(());
        }
        let mut cold = Vec::new();
        for seat in seats {
            // A case that was just admitted has had its first call in this worker.
            let (best_ns, calls) = if member.holds(seat.case) {
                (seat.call_ns, 1)
            } else {
                self.load(member, seat).await?;
                (f64::INFINITY, 0)
            };
            cold.push(Warming { seat, best_ns, run_ns: 0.0, steady_ns: 0.0, calls });
        }
        let mut round_s: Option<f64> = None;
        loop {
            let patience_s = compiler.patience_s(member.start_s());
            let silence = (self.host.now_s() - compiler.delivered_s.get()) / patience_s;
            cold.retain_mut(|warming| {
                let is_cold = !warming.is_warm(silence);
                let is_wanted = self.pace.owes_warm_up(warming.calls) || is_cold;
                (is_cold && warming.seat.awaits_first_look())
                    || (is_wanted && warming.seat.reserve(2, self.pace.budget_s))
            });
            if cold.is_empty() {
                compiler.workers.update(|workers| workers - 1);
                return Ok(());
            }
            if let Some(round_s) = round_s {
                self.host.sleep(compiler.rest_s(round_s)).await;
            }
            let began_s = self.host.now_s();
            for warming in &mut cold {
                // Its code has been hot for long enough, and more calls would only spend its budget.
                let only_waits = warming.steady_ns >= patience_s * 1e9;
                if !only_waits || self.pace.owes_warm_up(warming.calls) {
                    self.probe(member, warming, compiler).await?;
                }
            }
            round_s = Some(self.host.now_s() - began_s);
        }
    }

    async fn probe(
        &self,
        member: &mut Member<'_, L>,
        warming: &mut Warming<'_>,
        compiler: &Compiler,
    ) -> Result<(), Spoiled> {
        let size = self.pace.warm_up(warming.seat, warming.calls);
        let cores = u32::from(warming.seat.call_ns * f64::from(size.calls) >= LONG_BATCH_NS);
        while compiler.free_cores.get() < cores {
            self.host.sleep(LEAST_REST_S).await;
        }
        let began_s = self.host.now_s();
        compiler.free_cores.update(|free| free - cores);
        let call_ns = self.batch(member, warming.seat, size, Part::Whole).await;
        compiler.free_cores.update(|free| free + cores);
        if warming.observe(call_ns?.max(self.pace.tick_ns / f64::from(size.calls)), size.calls) {
            // The new code was there when the batch began, however long ago that is.
            compiler.delivered_s.update(|known_s| known_s.max(began_s));
        }
        Ok(())
    }
}
