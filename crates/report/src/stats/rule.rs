//! The stopping rule: one pure function from two contenders' samples to a verdict.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use tensormark_suite::Number;

use super::looks::{counted_blocks, last_look, risk_share};
use super::trimmed::kept;
use super::{Gap, Samples, SlowCalls};

/// That every interval of a table holds its true ratio, at every look.
pub const CONFIDENCE: f64 = 0.99;
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    /// Shown to be within the margin.
    Equivalent,
    /// Not shown to be anything.
    Undecided,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Equivalent => "equivalent",
            Self::Undecided => "undecided",
        }
    }
}

/// Too few samples give bounds of zero and infinity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub estimate: f64,
    pub lower: f64,
    #[serde(with = "unbounded")]
    pub upper: f64,
}

mod unbounded {
    use super::{Deserialize, Number, Serialize};

    pub fn serialize<S: serde::Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        Number(*value).serialize(serializer)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Number::deserialize(deserializer).map(|number| number.0)
    }
}

impl Interval {
    pub fn contains(&self, value: f64) -> bool {
        (self.lower..=self.upper).contains(&value)
    }

    /// With this estimate, and widened to hold it.
    pub fn around(&self, estimate: f64) -> Self {
        Self { estimate, lower: self.lower.min(estimate), upper: self.upper.max(estimate) }
    }

    pub fn inverse(&self) -> Self {
        Self { estimate: 1.0 / self.estimate, lower: 1.0 / self.upper, upper: 1.0 / self.lower }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// The candidate's time over the baseline's.
    pub ratio: Interval,
    pub verdict: Verdict,
}

impl Judgement {
    pub(crate) fn saved(verdict: Option<Verdict>, ratio: Option<Interval>) -> Option<Self> {
        Some(Self { ratio: ratio?, verdict: verdict? })
    }

    /// The baseline's against the candidate.
    pub fn inverse(self) -> Self {
        let verdict = match self.verdict {
            Verdict::Faster => Verdict::Slower,
            Verdict::Slower => Verdict::Faster,
            same => same,
        };
        Self { ratio: self.ratio.inverse(), verdict }
    }
}

/// The rule for one table.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Such as 1.02. Its inverse is the margin's other edge.
    margin: f64,
    /// Of one pair, over all its looks.
    risk: f64,
}

impl Rule {
    /// Splits the table's 1% evenly over every pair of contenders in every case.
    pub fn new(margin_percent: f64, cases: usize, contenders: usize) -> Self {
        let pairs = cases as f64 * (contenders * contenders.saturating_sub(1) / 2) as f64;
        let risk = (1.0 - CONFIDENCE) / pairs.max(1.0);
        Self { margin: 1.0 + margin_percent / 100.0, risk }
    }

    /// The confidence of one ratio's interval, whichever look it stopped at.
    pub fn level(&self) -> f64 {
        1.0 - self.risk
    }

    /// At the last look that both reached. Sample `i` of each is from the same block.
    pub fn gap(&self, baseline: Samples, candidate: Samples) -> Option<Gap> {
        let blocks = counted_blocks(baseline.typical_ns.len().min(candidate.typical_ns.len()));
        (blocks > 0).then(|| Gap::of(baseline, candidate, blocks, self.t(blocks)))
    }

    /// Whether the estimate is nearer to no difference than to the margin.
    pub fn is_well_within_margin(&self, gap: &Gap) -> bool {
        gap.estimate.abs() < self.margin.ln() / 2.0
    }

    /// Whether an undecided pair is so close and so noisy that even `last` blocks would leave it so.
    pub fn is_hopeless(&self, gap: &Gap, blocks: usize, last: usize) -> bool {
        if gap.slow_calls == SlowCalls::Unclear {
            return false;
        }
        let (error, part) = (gap.reach() / self.t(blocks), blocks as f64 / last as f64);
        let last_reach = self.t(last) * error * part.sqrt();
        // Both allow for luck: the blocks to come may move the estimate, and lower the noise.
        let (luck, margin) = (error * (1.0 - part).sqrt(), self.margin.ln());
        let may_differ = gap.estimate.abs() + 1.5 * luck > last_reach.max(margin);
        let may_be_equivalent = (gap.estimate.abs() - luck).max(0.0) + 0.75 * last_reach < margin;
        !may_differ && !may_be_equivalent
    }

    pub fn verdict(&self, ratio: Interval) -> Verdict {
        let (least, most) = (1.0 / self.margin, self.margin);
        if ratio.lower >= least && ratio.upper <= most {
            Verdict::Equivalent
        } else if ratio.upper < 1.0 && ratio.estimate < least {
            Verdict::Faster
        } else if ratio.lower > 1.0 && ratio.estimate > most {
            Verdict::Slower
        } else {
            Verdict::Undecided
        }
    }

    /// Infinite before the first look, so that nothing is decided there.
    fn t(&self, blocks: usize) -> f64 {
        thread_local! {
            /// By the risk's bits and the look. Each takes long to work out, and every row needs one.
            static KNOWN: RefCell<HashMap<(u64, usize), f64>> = RefCell::default();
        }
        let Some(look) = last_look(blocks) else { return f64::INFINITY };
        let t = || {
            let student =
                StudentsT::new(0.0, 1.0, kept(look) as f64 - 1.0).expect("a look keeps several blocks");
            -student.inverse_cdf(self.risk * risk_share(look) / 2.0)
        };
        KNOWN.with_borrow_mut(|known| *known.entry((self.risk.to_bits(), look)).or_insert_with(t))
    }
}
