//! Sums over the cases, and their verdicts.

use crate::standing::unbeaten;
use crate::stats::{Interval, Judgement, Rule, Verdict};
use crate::{CaseReport, Report, Total};

impl CaseReport {
    /// One contender's median, taken `count` times. None if the case is missing from its total.
    pub fn weighted_ns(&self, contender: usize) -> Option<f64> {
        let result = &self.results[contender];
        Some(result.median_ns.filter(|_| self.finished && result.is_comparable())? * self.count() as f64)
    }
}

impl Report {
    /// Whether the cases are the parts of one piece of work, so that the total is the answer.
    pub fn is_workload(&self) -> bool {
        self.can_be_added_up() && self.suite.is_workload()
    }

    pub fn shows_totals(&self) -> bool {
        !self.totals.is_empty() && self.can_be_added_up() && (self.cases.len() > 1 || self.is_workload())
    }

    /// The points of a sweep are alternatives, and so are the cases of `test_sizes`.
    fn can_be_added_up(&self) -> bool {
        let has_sweep = self.cases.iter().any(|case| case.sweep.is_some());
        !self.cases.is_empty()
            && !self.answers_only
            && !has_sweep
            && self.suite.benchmark.test_sizes.is_none()
    }

    /// Whether its total holds every case, and the cases hold the workload.
    pub fn has_whole_total(&self, contender: usize) -> bool {
        self.suite.is_whole() && self.totals[contender].missing.is_empty()
    }

    /// A verdict that was saved stands, whichever way round it is asked for.
    pub(crate) fn total_judgement(&self, baseline: usize, candidate: usize) -> Option<Judgement> {
        let saved = |place: usize| Judgement::saved(self.totals[place].verdict, self.totals[place].ratio);
        match (baseline, candidate) {
            (0, _) => saved(candidate),
            (_, 0) => saved(baseline).map(Judgement::inverse),
            _ => self.judge_totals(baseline, candidate, &self.rule()),
        }
    }

    /// The totals, and `fastest_in_total`.
    pub(crate) fn sum_totals(&self) -> (Vec<Total>, Vec<String>) {
        if !self.can_be_added_up() {
            return (Vec::new(), Vec::new());
        }
        let (names, rule) = (self.contenders(), self.rule());
        let total = |(place, name): (usize, &String)| {
            let judgement = self.judge_totals(0, place, &rule);
            let time_ns = self.total_time(place);
            let missing = self.cases.iter().filter(|case| case.weighted_ns(place).is_none());
            Total {
                contender: name.clone(),
                total_ns: time_ns.map_or(0.0, |time| time.estimate),
                time_ns,
                ratio: judgement.map(|it| it.ratio),
                verdict: judgement.map(|it| it.verdict),
                missing: missing.map(|case| case.name.clone()).collect(),
            }
        };
        let totals: Vec<_> = names.iter().enumerate().map(total).collect();
        let is_rival = |&place: &usize| self.suite.is_whole() && totals[place].missing.is_empty();
        let rivals: Vec<_> = (0..names.len()).filter(is_rival).collect();
        let fastest = unbeaten(&rivals, |a, b| self.judge_totals(a, b, &rule));
        (totals, fastest.into_iter().map(|place| names[place].clone()).collect())
    }

    /// Bounds are sums of the rows' bounds, so they hold whenever the rows' do, however the rows'
    /// errors are correlated.
    fn total_time(&self, contender: usize) -> Option<Interval> {
        let part = |case: &CaseReport| {
            let (ns, count) = (case.weighted_ns(contender)?, case.count() as f64);
            let time = case.results[contender].time_ns?;
            Some(Interval { estimate: ns, lower: time.lower * count, upper: time.upper * count }.around(ns))
        };
        self.cases.iter().filter_map(part).reduce(|sum, part| Interval {
            estimate: sum.estimate + part.estimate,
            lower: sum.lower + part.lower,
            upper: sum.upper + part.upper,
        })
    }

    /// A case's two times are `mean × √ratio` and `mean ÷ √ratio`, with `mean` their geometric mean. The
    /// measured ratios thus give the quotient of the totals, the ratios' bounds give its bounds, and
    /// swapping the contenders inverts all three.
    fn judge_totals(&self, baseline: usize, candidate: usize, rule: &Rule) -> Option<Judgement> {
        let part = |case: &CaseReport| {
            let (a, b) = (case.weighted_ns(baseline)?, case.weighted_ns(candidate)?);
            Some(((a * b).sqrt(), case.judgement(baseline, candidate, rule)?.ratio.around(b / a)))
        };
        let parts =
            self.cases.iter().map(part).collect::<Option<Vec<_>>>().filter(|_| self.suite.is_whole())?;
        let quotient = |bound: fn(&Interval) -> f64| {
            let sum = |power| parts.iter().map(|(mean, ratio)| mean * bound(ratio).powf(power)).sum::<f64>();
            sum(0.5) / sum(-0.5)
        };
        let ratio = Interval {
            estimate: quotient(|it| it.estimate),
            lower: quotient(|it| it.lower),
            upper: quotient(|it| it.upper),
        };
        let can_decide = self.cases.iter().all(|case| case.can_decide(baseline, candidate));
        Some(Judgement { ratio, verdict: if can_decide { rule.verdict(ratio) } else { Verdict::Undecided } })
    }
}
