//! The stopping rule: one pure function from two contenders' samples to a verdict.

use std::cell::RefCell;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use tensormark_suite::Number;

use super::trimmed::{TrimmedMean, kept};

/// That every interval of a table holds its true ratio, at every look.
pub const CONFIDENCE: f64 = 0.99;
/// The numbers of replicates after which a pair may be decided.
pub const LOOKS: [usize; 6] = [5, 8, 12, 18, 27, 40];
/// Before this the noise is too little known to give up on a pair.
const FIRST_HOPELESS_LOOK: usize = LOOKS[2];
const LAST_LOOK: usize = LOOKS[LOOKS.len() - 1];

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
    pair: Quantiles,
    single: Quantiles,
}

impl Rule {
    /// Splits the table's 1% evenly over every look at every pair of contenders in every case.
    pub fn new(margin_percent: f64, cases: usize, contenders: usize) -> Self {
        let pairs = cases as f64 * (contenders * contenders.saturating_sub(1) / 2) as f64;
        Self {
            margin: 1.0 + margin_percent / 100.0,
            pair: Quantiles::new((1.0 - CONFIDENCE) / (pairs.max(1.0) * LOOKS.len() as f64)),
            single: Quantiles::new(1.0 - CONFIDENCE),
        }
    }

    /// The confidence of one ratio's interval, whichever look it stopped at.
    pub fn level(&self) -> f64 {
        1.0 - self.pair.risk * LOOKS.len() as f64
    }

    /// Judges at the last look that both reached. Sample `i` of each is from the same replicate.
    pub fn judge(&self, baseline_ns: &[u64], candidate_ns: &[u64]) -> Option<Judgement> {
        let logs = log_ratios(baseline_ns, candidate_ns);
        let is_look = LOOKS.contains(&logs.len());
        let ratio = self.pair.interval(logs)?;
        Some(Judgement { ratio, verdict: if is_look { self.verdict(ratio) } else { Verdict::Undecided } })
    }

    /// Whether an undecided pair is so close and so noisy that even the last look would leave it so.
    /// Giving up can cost a verdict, but never makes a false one.
    pub fn is_hopeless(&self, baseline_ns: &[u64], candidate_ns: &[u64]) -> bool {
        let logs = log_ratios(baseline_ns, candidate_ns);
        let count = logs.len();
        if count < FIRST_HOPELESS_LOOK {
            return false;
        }
        let TrimmedMean { mean, standard_error } = TrimmedMean::of(logs);
        let last_reach = self.pair.t(LAST_LOOK) * standard_error * (count as f64 / LAST_LOOK as f64).sqrt();
        // Both allow for luck: the replicates to come may move the estimate, and lower the noise.
        let (luck, margin) =
            (standard_error * (1.0 - count as f64 / LAST_LOOK as f64).sqrt(), self.margin.ln());
        let may_differ = mean.abs() + luck > last_reach.max(margin);
        let may_be_equivalent = (mean.abs() - luck).max(0.0) + 0.75 * last_reach < margin;
        !may_differ && !may_be_equivalent
    }

    /// Whether an undecided pair would be sampled further, if its budget allowed.
    pub fn wants_more(&self, baseline_ns: &[u64], candidate_ns: &[u64]) -> bool {
        baseline_ns.len().min(candidate_ns.len()) < LAST_LOOK && !self.is_hopeless(baseline_ns, candidate_ns)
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

    /// One contender's own time per call, at 99%. It describes; no verdict rests on it.
    pub fn time(&self, samples_ns: &[u64]) -> Option<Interval> {
        self.single.interval(samples_ns.iter().take(LAST_LOOK).map(|&ns| log(ns)).collect())
    }
}

/// Up to the last look that both reached; all of them before the first look.
fn log_ratios(baseline_ns: &[u64], candidate_ns: &[u64]) -> Vec<f64> {
    let shared = baseline_ns.len().min(candidate_ns.len());
    let look = LOOKS.into_iter().rfind(|&look| look <= shared).unwrap_or(shared);
    baseline_ns.iter().zip(candidate_ns).take(look).map(|(&base, &other)| log(other) - log(base)).collect()
}

fn log(ns: u64) -> f64 {
    (ns.max(1) as f64).ln()
}

/// Student's t for one two-sided risk, worked out once per sample size.
#[derive(Clone, Debug)]
struct Quantiles {
    risk: f64,
}

impl Quantiles {
    fn new(risk: f64) -> Self {
        Self { risk }
    }

    fn t(&self, count: usize) -> f64 {
        thread_local! {
            // A quantile is slow to find, and every row of a table asks for the same few.
            static KNOWN: RefCell<HashMap<(u64, usize), f64>> = RefCell::default();
        }
        let find = || match StudentsT::new(0.0, 1.0, kept(count) as f64 - 1.0) {
            Ok(distribution) => -distribution.inverse_cdf(self.risk / 2.0),
            Err(_) => f64::INFINITY,
        };
        KNOWN.with_borrow_mut(|known| *known.entry((self.risk.to_bits(), count)).or_insert_with(find))
    }

    fn interval(&self, logs: Vec<f64>) -> Option<Interval> {
        let t = (!logs.is_empty()).then(|| self.t(logs.len()))?;
        let TrimmedMean { mean, standard_error } = TrimmedMean::of(logs);
        let reach = t * standard_error;
        Some(Interval { estimate: mean.exp(), lower: (mean - reach).exp(), upper: (mean + reach).exp() })
    }
}
