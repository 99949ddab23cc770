//! One block: the contenders of a case take turns in rounds, and each gets one sample.

use rand::Rng;
use rand::seq::SliceRandom;
use tensormark_protocol::Batch;
use tensormark_report::CaseReport;
use tensormark_report::stats::{LOOKS, median};

use super::active_case::ActiveCase;
use super::job::{Job, JobTimes, Step};
use super::sizing::{BatchSizing, Turn};

/// One page of the machine's stack.
const STACK_WORDS: u32 = 512;

pub(super) struct Block {
    turns: Vec<Turn>,
    rounds: usize,
    /// For each step of the job: its round, and its place in `turns`.
    places: Vec<(usize, usize)>,
}

/// What one contender measured in one block.
pub(super) struct Sample {
    pub contender: usize,
    pub typical_ns: f64,
    pub mean_ns: f64,
    pub calls: u64,
    pub spent_ns: f64,
    pub single_calls_ns: Vec<f64>,
}

impl Block {
    pub fn plan(
        copy: usize,
        case: &ActiveCase,
        row: &CaseReport,
        sizing: &BatchSizing,
        random: &mut impl Rng,
    ) -> (Job, Self) {
        // `iterations` is spread over the first two looks, in at least two rounds a block.
        let rounds_left = 2 * LOOKS[1].saturating_sub(row.copies.len()).max(1) as u64;
        let owed_calls = sizing.owed_timed_calls(case, row).div_ceil(rounds_left);
        let mut turns = sizing.turns(case, random.random(), owed_calls);
        turns.shuffle(random);
        let (rounds, mut steps, mut places) = (sizing.rounds(&turns), Vec::new(), Vec::new());
        for round in 0..rounds {
            for place in 0..turns.len() {
                let place = if round % 2 == 0 { place } else { turns.len() - 1 - place };
                let Turn { contender, call_ns, lead_in, first_lead_in, calls, one_by_one } = turns[place];
                let mut batch = Batch {
                    slot: case.case as u32,
                    lead_in: if round == 0 { first_lead_in } else { lead_in },
                    calls: if one_by_one { 1 } else { calls },
                    stack_words: random.random_range(0..STACK_WORDS),
                    tick_ns: sizing.tick_ns,
                    ..Batch::default()
                };
                for _ in 0..calls / batch.calls {
                    steps.push(Step { contender, batch, call_ns });
                    places.push((round, place));
                    batch.lead_in = 0;
                }
            }
        }
        (
            Job { copy, case: case.case, reload: case.can_afford_reload(), steps },
            Self { turns, rounds, places },
        )
    }

    pub fn samples(&self, job: &Job, times: &JobTimes, tick_ns: f64, random: &mut impl Rng) -> Vec<Sample> {
        let mut turn_ns = vec![vec![0.0; self.rounds]; self.turns.len()];
        let mut single_calls_ns = vec![Vec::new(); self.turns.len()];
        let mut spent_ns = vec![0.0; self.turns.len()];
        for ((step, &ns), &(round, place)) in job.steps.iter().zip(&times.batches_ns).zip(&self.places) {
            turn_ns[place][round] += ns;
            spent_ns[place] += ns * f64::from(step.all_calls()) / f64::from(step.batch.calls);
            single_calls_ns[place].extend(self.turns[place].one_by_one.then_some(ns));
        }
        // Trimming whole ticks would pull every small difference towards a whole tick, or none.
        let mut smooth = |ns: f64| (ns + (random.random::<f64>() - 0.5) * tick_ns).max(tick_ns / 2.0).ln();
        let logs: Vec<Vec<_>> =
            turn_ns.iter().map(|rounds| rounds.iter().map(|&ns| smooth(ns)).collect()).collect();
        let (typical, mut samples) = (typical_logs(&logs), Vec::new());
        for (place, single_calls_ns) in single_calls_ns.into_iter().enumerate() {
            let Turn { contender, calls, .. } = self.turns[place];
            let all_calls = u64::from(calls) * self.rounds as u64;
            samples.push(Sample {
                contender,
                typical_ns: to_save(typical[place].exp() / f64::from(calls)),
                mean_ns: to_save(turn_ns[place].iter().sum::<f64>().max(tick_ns / 2.0) / all_calls as f64),
                calls: all_calls,
                spent_ns: spent_ns[place],
                single_calls_ns,
            });
        }
        samples
    }
}

/// Fits each log time as its round's part plus its contender's, so that what slows a whole round cancels.
/// For two contenders the difference is the mean of the middle half of the rounds' log ratios.
fn typical_logs(logs: &[Vec<f64>]) -> Vec<f64> {
    const SWEEPS: usize = 3;
    let mut typical: Vec<f64> = logs.iter().map(|own| middle_mean(own.iter().copied())).collect();
    for _ in 0..SWEEPS {
        let shift =
            |round: usize| median(logs.iter().zip(&typical).map(|(own, typical)| own[round] - typical));
        let shifts: Vec<f64> = (0..logs[0].len()).map(shift).collect();
        let usual = middle_mean(shifts.iter().copied());
        let own_part = |own: &Vec<f64>| middle_mean(own.iter().zip(&shifts).map(|(log, shift)| log - shift));
        typical = logs.iter().map(|own| own_part(own) + usual).collect();
    }
    typical
}

fn middle_mean(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let middle = &values[values.len() / 4..values.len() - values.len() / 4];
    middle.iter().sum::<f64>() / middle.len() as f64
}

/// Five digits are far finer than any block's noise, and keep a report short.
fn to_save(ns: f64) -> f64 {
    format!("{ns:.4e}").parse().expect("Rust reads the numbers that it writes")
}
