//! What a case's samples show. Outside `stats`, only this file knows how samples become verdicts.

use crate::stats::{Judgement, LOOKS, Rule, Verdict, median};
use crate::{CaseReport, ContenderResult, Report, Status};

impl Report {
    pub fn rule(&self) -> Rule {
        Rule::new(self.suite.margin_percent, self.cases.len(), self.suite.contenders.len())
    }
}

impl ContenderResult {
    /// A result that is not ok has no speed.
    pub fn ok_samples(&self) -> &[u64] {
        if self.status == Status::Ok { &self.samples_ns } else { &[] }
    }

    pub(crate) fn median_of_samples(&self) -> Option<f64> {
        let samples = self.ok_samples();
        (!samples.is_empty()).then(|| median(samples.iter().map(|&ns| ns as f64)))
    }
}

impl CaseReport {
    /// From the samples. None unless they are two comparable results.
    pub fn judge(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Judgement> {
        let [a, b] = self.pair(baseline, candidate)?;
        rule.judge(a.ok_samples(), b.ok_samples())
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
            && rule.wants_more(self.results[a].ok_samples(), self.results[b].ok_samples())
    }

    /// Works out the times, the verdicts and `fastest`.
    pub(crate) fn conclude(&mut self, rule: &Rule) {
        for index in 0..self.results.len() {
            let judgement = self.judge(0, index, rule);
            let result = &mut self.results[index];
            result.time_ns = rule.time(result.ok_samples());
            result.median_ns = result.median_of_samples();
            result.verdict = judgement.map(|judgement| judgement.verdict);
            result.ratio = judgement.map(|judgement| judgement.ratio);
        }
        self.fastest = self.unbeaten(rule);
    }

    fn pair(&self, a: usize, b: usize) -> Option<[&ContenderResult; 2]> {
        let pair = [a, b].map(|side| &self.results[side]);
        (a != b && pair.iter().all(|side| side.is_comparable())).then_some(pair)
    }
}
