//! A case that is being timed, and what the schedule knows of it beyond its row.

use tensormark_report::stats::{median, quantile};
use tensormark_report::{CaseReport, Status};

use super::block::Sample;
use super::job::{Job, JobTimes};

/// Loading inputs anew may take this share of the time that timing them has.
const RELOAD_SHARE: f64 = 0.2;
/// With fewer, no call lies above the 95th percentile.
const LEAST_CALLS_FOR_P95: usize = 20;

#[derive(Clone, Debug)]
pub struct ActiveCase {
    pub case: usize,
    /// Those that are still being timed.
    pub contenders: Vec<ContenderState>,
    /// In the blocks of this pass.
    pub(super) timed_ns: f64,
    pub(super) last_copy: usize,
    /// How many copies take its blocks, and how many should.
    pub(super) copies: usize,
    pub(super) wanted_copies: usize,
    blocks_by_copy: Vec<usize>,
    /// The row's number for this pass's first copy.
    first_copy: u32,
    /// The quickest that the inputs have loaded, and all that reloading has taken.
    load_ns: f64,
    reloading_ns: f64,
}

#[derive(Clone, Debug, Default)]
pub struct ContenderState {
    pub contender: usize,
    /// What one call reads and writes.
    pub moved_bytes: u64,
    /// The latest estimate, for sizing batches.
    pub call_ns: f64,
    /// Counts against `benchmark_timeout_s`.
    pub spent_ns: f64,
    /// Of the calls that were timed one by one.
    pub single_calls_ns: Vec<f64>,
}

impl ContenderState {
    pub fn p95_ns(&self) -> Option<f64> {
        let calls = &self.single_calls_ns;
        (calls.len() >= LEAST_CALLS_FOR_P95).then(|| quantile(calls.iter().copied(), 0.95))
    }
}

impl ActiveCase {
    pub fn new(case: usize, contenders: Vec<ContenderState>, row: &CaseReport) -> Self {
        Self {
            case,
            contenders,
            timed_ns: 0.0,
            last_copy: 0,
            copies: super::FIRST_COPIES,
            wanted_copies: super::FIRST_COPIES,
            blocks_by_copy: vec![0; super::MOST_COPIES],
            first_copy: row.copies.iter().max().map_or(0, |last| last + 1),
            load_ns: f64::INFINITY,
            reloading_ns: 0.0,
        }
    }

    pub(super) fn state(&self, contender: usize) -> Option<&ContenderState> {
        self.contenders.iter().find(|state| state.contender == contender)
    }

    pub(super) fn state_mut(&mut self, contender: usize) -> &mut ContenderState {
        let state = self.contenders.iter_mut().find(|state| state.contender == contender);
        state.expect("jobs are for contenders that are being timed")
    }

    pub(super) fn blocks_on(&self, copy: usize) -> usize {
        self.blocks_by_copy[copy]
    }

    /// What a block has taken on average, once there is one.
    pub(super) fn block_ns(&self) -> Option<f64> {
        let blocks: usize = self.blocks_by_copy.iter().sum();
        (blocks > 0).then(|| self.timed_ns / blocks as f64)
    }

    pub(super) fn can_afford_reload(&self) -> bool {
        self.reloading_ns + self.load_ns <= RELOAD_SHARE * self.timed_ns
    }

    pub(super) fn charge(&mut self, job: &Job, times: &JobTimes) {
        for (step, ns) in job.steps.iter().zip(&times.batches_ns) {
            self.state_mut(step.contender).spent_ns +=
                ns * f64::from(step.all_calls()) / f64::from(step.batch.calls);
        }
        if let Some(load_ns) = times.load_ns {
            self.load_ns = self.load_ns.min(load_ns);
            self.reloading_ns += if job.reload { load_ns } else { 0.0 };
        }
    }

    /// Adds a block to the row, and returns how many that now has.
    pub(super) fn record(&mut self, copy: usize, samples: Vec<Sample>, row: &mut CaseReport) -> usize {
        /// Enough that one disturbed block does not resize the batches.
        const RECENT_BLOCKS: usize = 5;
        for sample in samples {
            self.timed_ns += sample.spent_ns;
            let (state, result) = (self.state_mut(sample.contender), &mut row.results[sample.contender]);
            result.status = Status::Ok;
            result.samples_ns.push(sample.typical_ns);
            result.mean_samples_ns.push(sample.mean_ns);
            result.timed_calls += sample.calls;
            state.call_ns = median(result.samples_ns.iter().rev().take(RECENT_BLOCKS).copied());
            state.single_calls_ns.extend(sample.single_calls_ns);
        }
        self.blocks_by_copy[copy] += 1;
        self.last_copy = copy;
        row.copies.push(self.first_copy + copy as u32);
        row.copies.len()
    }
}
