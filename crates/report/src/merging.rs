//! A pair's blocks as the few dozen whole-number samples that ReplicatedComparison takes.

use crate::stats::{Rule, SlowCalls};
use crate::{CaseReport, ContenderResult};

const MOST_SAMPLES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merging {
    samples: usize,
    /// Adjacent blocks in each sample.
    blocks: usize,
    /// The verdict rests on plain means, so the samples must too.
    is_plain: bool,
}

impl Merging {
    /// Of the blocks that the two share. A contender may be paired with itself.
    pub fn of(case: &CaseReport, a: usize, b: usize, rule: &Rule) -> Self {
        let shared = case.results[a].ok_samples().len().min(case.results[b].ok_samples().len());
        let blocks = shared.div_ceil(MOST_SAMPLES).max(1);
        let is_plain = case.gap(a, b, rule).is_some_and(|gap| gap.slow_calls == SlowCalls::Lopsided);
        Self { samples: shared / blocks, blocks, is_plain: is_plain && !case.copies.is_empty() }
    }

    pub(crate) fn samples_ns(self, result: &ContenderResult) -> Vec<u64> {
        let blocks = if self.is_plain { &result.mean_samples_ns[..] } else { result.ok_samples() };
        let sample =
            |blocks: &[f64]| (blocks.iter().sum::<f64>() / blocks.len() as f64).round().max(1.0) as u64;
        blocks.chunks(self.blocks).take(self.samples).map(sample).collect()
    }

    /// Ends a bundle's id, since one contender's blocks may be merged differently for each rival.
    pub(crate) fn label(self) -> String {
        let of = if self.blocks > 1 { format!("-of-{}-blocks", self.blocks) } else { String::new() };
        of + if self.is_plain { "-plain" } else { "" }
    }
}
