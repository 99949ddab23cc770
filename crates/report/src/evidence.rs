//! Everything in a report that follows from its samples: medians, verdicts, winners and totals.

use crate::comparison::compare;
use crate::stats::{Interval, Judgement, Rule, Verdict, median};
use crate::{CaseReport, ContenderResult, ReplicatedComparison, Report, Status, Total};

impl Report {
    pub fn rule(&self) -> Rule {
        Rule::new(self.suite.margin_percent, self.cases.len(), self.suite.contenders.len())
    }

    /// The same run with another contender moved to the front. Nothing is measured again.
    pub fn with_baseline(&self, contender: usize) -> Self {
        let mut report = self.rebased(contender);
        if contender > 0 {
            report.finish();
        }
        report
    }

    /// [`Self::with_baseline`] without the comparisons, whose digests take most of its time.
    pub fn rebased(&self, contender: usize) -> Self {
        let mut report = self.clone();
        if contender == 0 {
            return report;
        }
        report.suite.contenders[..=contender].rotate_right(1);
        let rule = report.rule();
        for case in &mut report.cases {
            case.results[..=contender].rotate_right(1);
            case.conclude(&rule);
        }
        report.sum_totals(&rule);
        report
    }

    /// The stored comparison, or else one made now. None for the baseline.
    pub fn comparison(&self, case: usize, candidate: usize) -> Option<ReplicatedComparison> {
        let stored = self.cases[case].results[candidate].comparison.clone();
        (candidate > 0).then(|| stored.unwrap_or_else(|| compare(self, case, candidate, &self.rule())))
    }

    /// Fills in what a report in progress lacks. Needed before showing one that was saved mid-run.
    pub fn finish(&mut self) {
        let rule = self.rule();
        for case in 0..self.cases.len() {
            self.compare_case(case, &rule);
        }
        self.sum_totals(&rule);
    }

    pub fn compare_case(&mut self, case: usize, rule: &Rule) {
        for candidate in 1..self.suite.contenders.len() {
            if self.cases[case].results[candidate].comparison.is_none() {
                let comparison = compare(self, case, candidate, rule);
                self.cases[case].results[candidate].comparison = Some(comparison);
            }
        }
    }

    pub fn sum_totals(&mut self, rule: &Rule) {
        let contenders = if self.cases.is_empty() { Vec::new() } else { self.contenders() };
        self.totals =
            contenders.into_iter().enumerate().map(|(index, name)| self.total(index, name, rule)).collect();
    }

    /// Bounds are sums of the rows' bounds, so they hold whenever the rows' do, however the rows'
    /// errors are correlated.
    fn total(&self, index: usize, contender: String, rule: &Rule) -> Total {
        let rows = || self.cases.iter().map(|case| (case, &case.results[index]));
        let missing = rows().filter(|(_, result)| result.status != Status::Ok);
        let times = rows().filter_map(|(case, result)| Some((case.count() as f64, result.time_ns?)));
        let shares: Option<Vec<_>> = rows()
            .map(|(case, result)| Some((case.weighted_ns(0)?, result.ratio?, result.verdict?)))
            .collect();
        let ratio = shares.as_ref().and_then(|shares| {
            let whole: f64 = shares.iter().map(|(ns, ..)| ns).sum();
            weighted_sum(shares.iter().map(|&(ns, ratio, _)| (ns / whole, ratio)))
        });
        let looked = rows().all(|(case, _)| case.has_reached_a_look(0) && case.has_reached_a_look(index));
        Total {
            contender,
            total_ns: self
                .cases
                .iter()
                .filter_map(|case| case.weighted_ns(index))
                .fold(0.0, |sum, ns| sum + ns),
            time_ns: weighted_sum(times),
            ratio,
            verdict: ratio.map(|ratio| if looked { rule.verdict(ratio) } else { Verdict::Undecided }),
            missing: missing.map(|(case, _)| case.name.clone()).collect(),
        }
    }
}

fn weighted_sum(terms: impl Iterator<Item = (f64, Interval)>) -> Option<Interval> {
    terms
        .map(|(weight, term)| [term.estimate, term.lower, term.upper].map(|bound| weight * bound))
        .reduce(|sum, term| std::array::from_fn(|bound| sum[bound] + term[bound]))
        .map(|[estimate, lower, upper]| Interval { estimate, lower, upper })
}

impl CaseReport {
    /// One contender's median, taken `count` times.
    pub fn weighted_ns(&self, contender: usize) -> Option<f64> {
        Some(self.results[contender].median_ns? * self.count() as f64)
    }

    /// None unless both are ok.
    pub fn judge(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Judgement> {
        rule.judge(self.results[baseline].ok_samples(), self.results[candidate].ok_samples())
    }

    /// Whether some other contender was shown to be faster.
    pub fn is_beaten(&self, contender: usize, rule: &Rule) -> bool {
        let beats =
            |rival| self.judge(rival, contender, rule).is_some_and(|it| it.verdict == Verdict::Slower);
        (0..self.results.len()).filter(|&rival| rival != contender).any(beats)
    }

    fn has_reached_a_look(&self, contender: usize) -> bool {
        self.results[contender].samples_ns.len() >= crate::stats::LOOKS[0]
    }

    pub fn conclude(&mut self, rule: &Rule) {
        self.fastest.clear();
        for index in 0..self.results.len() {
            let judgement = if index == 0 { None } else { self.judge(0, index, rule) };
            let leads = self.results[index].status == Status::Ok && !self.is_beaten(index, rule);
            let result = &mut self.results[index];
            result.time_ns = rule.time(result.ok_samples());
            result.median_ns = result.time_ns.map(|_| median(result.samples_ns.iter().map(|&ns| ns as f64)));
            result.verdict = judgement.map(|judgement| judgement.verdict);
            result.ratio = judgement.map(|judgement| judgement.ratio);
            result.comparison = None;
            self.fastest.extend(leads.then(|| result.contender.clone()));
        }
    }
}

impl ContenderResult {
    /// A result that is not ok has no speed.
    pub fn ok_samples(&self) -> &[u64] {
        if self.status == Status::Ok { &self.samples_ns } else { &[] }
    }
}
