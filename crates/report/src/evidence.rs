//! What a case's samples show. Outside `stats`, only this file knows how samples become verdicts.

use crate::stats::{
    Gap, Interval, Judgement, LOOKS, Rule, Samples, SlowCalls, Verdict, counted_blocks, median, time_reach,
    times_by_copy,
};
use crate::{CaseReport, ContenderResult, Report, Status};

/// Copies this far apart were compiled differently. A machine's changes of speed are smaller, and hit all copies.
const PARTED_COPIES: f64 = 1.8;

impl Report {
    pub fn rule(&self) -> Rule {
        Rule::new(self.suite.margin_percent, self.cases.len(), self.suite.contenders.len())
    }

    /// The finished cases that more blocks could still change.
    pub fn open_cases(&self) -> Vec<usize> {
        let rule = self.rule();
        (0..self.cases.len()).filter(|&case| self.cases[case].is_open(&rule)).collect()
    }

    /// Only in the browser that made it, since times from two would not belong together.
    pub fn can_keep_measuring(&self, browser: &str) -> bool {
        let is_ours = !self.is_by_earlier_method() && self.environment.browser == browser;
        self.complete && is_ours && !self.is_unoptimized() && !self.open_cases().is_empty()
    }
}

impl ContenderResult {
    /// A result that is not ok has no speed.
    pub fn ok_samples(&self) -> &[f64] {
        if self.status == Status::Ok { &self.samples_ns } else { &[] }
    }

    pub(crate) fn median_of_samples(&self) -> Option<f64> {
        let samples = self.ok_samples();
        (!samples.is_empty()).then(|| median(samples.iter().copied()))
    }

    /// The samples' median distance from their median.
    pub fn mad_ns(&self) -> Option<f64> {
        let centre = self.median_of_samples()?;
        Some(median(self.ok_samples().iter().map(|ns| (ns - centre).abs())))
    }
}

impl CaseReport {
    /// From the samples of two ok results.
    pub fn gap(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Gap> {
        rule.gap(self.samples(baseline), self.samples(candidate))
    }

    /// None unless they are two comparable results with times. The estimate is the quotient of those times.
    pub fn judge(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Judgement> {
        let [a, b] = self.pair(baseline, candidate)?;
        let Gap { estimate, lower, upper, .. } = self.gap(baseline, candidate, rule)?;
        let measured = Interval { estimate: estimate.exp(), lower: lower.exp(), upper: upper.exp() };
        let ratio = measured.around(b.median_ns? / a.median_ns?);
        Some(Judgement { ratio, verdict: rule.verdict(ratio) })
    }

    /// As [`Self::judge`], but a verdict that was saved stands, whichever way round it is asked for.
    pub fn judgement(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Judgement> {
        let [a, b] = self.pair(baseline, candidate)?;
        match (baseline, candidate) {
            (0, _) => Judgement::saved(b.verdict, b.ratio),
            (_, 0) => Judgement::saved(a.verdict, a.ratio).map(Judgement::inverse),
            _ => self.judge(baseline, candidate, rule),
        }
    }

    /// Whether the two share enough samples for any verdict but undecided.
    pub(crate) fn can_decide(&self, a: usize, b: usize) -> bool {
        [a, b].iter().all(|&side| self.results[side].ok_samples().len() >= LOOKS[0])
    }

    /// Whether the two are undecided only because sampling ended before the rule was done with them.
    pub fn lacks_samples(&self, a: usize, b: usize, rule: &Rule) -> bool {
        self.judgement(a, b, rule).is_some_and(|it| it.verdict == Verdict::Undecided)
            && (self.cut_short || !self.finished || !self.can_decide(a, b))
    }

    /// The contenders that were timed to the end. Only they can share further blocks.
    pub fn in_every_block(&self) -> impl Iterator<Item = usize> {
        let is_whole = |&place: &usize| self.results[place].ok_samples().len() == self.copies.len().max(1);
        (0..self.results.len()).filter(is_whole)
    }

    /// Whether the first check has been made, whatever came of it.
    pub fn has_been_checked(&self) -> bool {
        self.results.iter().any(|result| result.first_call_ns.is_some()) || self.finished
    }

    /// Whether its time counts slow calls of its own that a median would hide.
    pub fn has_own_slow_calls(&self, contender: usize, rule: &Rule) -> bool {
        let rivals = (0..self.results.len()).filter(|&rival| rival != contender);
        let mut gaps = rivals.filter_map(|rival| self.gap(rival, contender, rule));
        gaps.any(|gap| gap.slow_calls == SlowCalls::Lopsided && gap.own_slow_calls > 0.0)
    }

    /// Its time in its fastest compiled copy and in its slowest, if they lie far apart.
    pub fn parted_copies_ns(&self, contender: usize) -> Option<[f64; 2]> {
        times_by_copy(self.samples(contender)).filter(|[least, most]| *most > least * PARTED_COPIES)
    }

    /// Works out the times, the verdicts and `fastest`.
    pub(crate) fn conclude(&mut self, rule: &Rule) {
        for (index, time_ns) in self.times(rule).into_iter().enumerate() {
            (self.results[index].time_ns, self.results[index].median_ns) =
                (time_ns, time_ns.map(|it| it.estimate));
        }
        for index in 0..self.results.len() {
            let judgement = self.judge(0, index, rule);
            self.results[index].verdict = judgement.map(|judgement| judgement.verdict);
            self.results[index].ratio = judgement.map(|judgement| judgement.ratio);
        }
        self.fastest = self.unbeaten(rule);
    }

    /// A machine's speed drifts, and a contender that leaves early has met only some of that. So one that ran
    /// every block has the median of its samples, and each other has that times its ratio to that one.
    pub(crate) fn times(&self, rule: &Rule) -> Vec<Option<Interval>> {
        let places = || 0..self.results.len();
        let anchor = places().rev().max_by_key(|&place| self.samples(place).typical_ns.len()).unwrap_or(0);
        let gaps: Vec<_> = places().map(|place| self.gap(anchor, place, rule)).collect();
        let own_slow_calls = gaps.iter().flatten().map(|gap| -gap.own_slow_calls).fold(0.0, f64::max);
        let anchor_ns = median(self.samples(anchor).typical_ns.iter().copied()) * own_slow_calls.exp();
        let time = |place: usize| {
            let (estimate, samples) = (anchor_ns * gaps[place]?.estimate.exp(), self.samples(place));
            let (own_ns, reach) = (median(samples.typical_ns.iter().copied()), time_reach(samples).exp());
            Some(Interval {
                estimate,
                lower: own_ns.min(estimate) / reach,
                upper: own_ns.max(estimate) * reach,
            })
        };
        places().map(time).collect()
    }

    fn is_open(&self, rule: &Rule) -> bool {
        let rivals: Vec<_> = self.in_every_block().collect();
        let is_undecided =
            |a, b| self.judgement(a, b, rule).is_some_and(|it| it.verdict == Verdict::Undecided);
        let matters = |&&a: &&usize| a == 0 || self.fastest.contains(&self.results[a].contender);
        let has_open_pair =
            rivals.iter().filter(matters).any(|&a| rivals.iter().any(|&b| is_undecided(a, b)));
        let has_looks_left = LOOKS.last().is_some_and(|&last| self.copies.len() < last);
        self.finished && has_looks_left && !rivals.is_empty() && (self.cut_short || has_open_pair)
    }

    /// Up to the last look that it reached.
    pub(crate) fn samples(&self, contender: usize) -> Samples<'_> {
        let (result, all) = (&self.results[contender], self.results[contender].ok_samples());
        Samples {
            typical_ns: &all[..counted_blocks(all.len())],
            mean_ns: &result.mean_samples_ns,
            copies: &self.copies,
        }
    }

    fn pair(&self, a: usize, b: usize) -> Option<[&ContenderResult; 2]> {
        let pair = [a, b].map(|side| &self.results[side]);
        (a != b && pair.iter().all(|side| side.is_comparable())).then_some(pair)
    }
}
