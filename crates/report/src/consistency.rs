//! Whether a report's parts agree, so that an edited or damaged one is refused and never misread.
//!
//! Verdicts are worked out again only for today's method. All other checks need no rule, and hold for every report.

use tensormark_suite::{CaseSpec, Problem, limits};

use crate::stats::Interval;
use crate::{CaseReport, ContenderResult, Report, Status, Total};

fn require(
    holds: bool,
    field: impl FnOnce() -> String,
    mismatch: impl FnOnce() -> String,
) -> Result<(), Problem> {
    let problem = || Problem::new(field(), format!("{}; the report was edited or damaged", mismatch()));
    if holds { Ok(()) } else { Err(problem()) }
}

/// A browser and a native program round logarithms differently.
fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-6 * a.abs().min(b.abs())
}

fn is_same(a: Option<Interval>, b: Option<Interval>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => {
            is_close(a.estimate, b.estimate) && is_close(a.lower, b.lower) && is_close(a.upper, b.upper)
        }
        _ => a.is_none() && b.is_none(),
    }
}

impl Report {
    pub(crate) fn check_layout(&self) -> Result<(), Problem> {
        let names = self.contenders();
        if !(1..=limits::CONTENDERS).contains(&names.len()) {
            return Err(Problem::new("suite.contenders", format!("expected 1 to {}", limits::CONTENDERS)));
        }
        let message = "expected one entry per contender, in the suite's order";
        if !self.totals.is_empty() && !self.totals.iter().map(|total| &total.contender).eq(&names) {
            return Err(Problem::new("totals", message));
        }
        let differs = |case: &CaseReport| !case.results.iter().map(|result| &result.contender).eq(&names);
        if let Some(index) = self.cases.iter().position(differs) {
            return Err(Problem::new(format!("cases[{index}].results"), message));
        }
        let (held, planned) = (self.cases.len(), self.planned_cases());
        require(
            held == planned,
            || "cases".into(),
            || format!("it holds {held}, but its suite has {planned}"),
        )
    }

    /// Counted and not planned, since today's limits may refuse the suite of an old report.
    fn planned_cases(&self) -> usize {
        let points = |spec: &CaseSpec| spec.sweep.iter().flatten().map(|(_, sizes)| sizes.len()).max();
        let benchmark = &self.suite.benchmark;
        let generated = benchmark.test_sizes.as_ref().zip(benchmark.quantization_configs.as_ref());
        self.suite.cases.iter().map(|spec| points(spec).unwrap_or(1)).sum::<usize>()
            + generated.map_or(0, |(sizes, configs)| sizes.len() * configs.len())
    }

    pub(crate) fn check_conclusions(&self) -> Result<(), Problem> {
        let was_cut_short =
            self.running || self.has_ending_warning() || self.cases.iter().any(|case| !case.finished);
        let mismatch = || "it is true, but the run was cut short".into();
        require(!(self.complete && was_cut_short), || "complete".into(), mismatch)?;
        for (index, case) in self.cases.iter().enumerate() {
            check_samples(case)
                .and_then(|()| self.check_statuses(case))
                .map_err(|problem| problem.within(format!("cases[{index}]")))?;
        }
        if !self.running {
            self.check_sums()?;
        }
        if self.is_by_earlier_method() || self.running { Ok(()) } else { self.check_verdicts() }
    }

    /// Each total must hold the cases that it does not call missing, and no other.
    pub(crate) fn check_sums(&self) -> Result<(), Problem> {
        for (place, total) in self.totals.iter().enumerate() {
            let is_held = |case: &&CaseReport| match self.is_by_earlier_method() && !case.finished {
                true => !total.missing.contains(&case.name),
                false => case.weighted_ns(place).is_some(),
            };
            let (held, missing): (Vec<_>, Vec<_>) = self.cases.iter().partition(is_held);
            let part = |case: &&CaseReport| Some(case.results[place].median_ns? * case.count() as f64);
            let sum = held.iter().map(part).sum::<Option<f64>>();
            require(
                sum.is_some_and(|sum| is_close(sum, total.total_ns))
                    && missing.iter().map(|case| &case.name).eq(&total.missing),
                || format!("totals[{place}]"),
                || format!("the total of {} is not the sum of its rows", total.contender),
            )?;
        }
        Ok(())
    }

    fn check_verdicts(&self) -> Result<(), Problem> {
        let rule = self.rule();
        for (index, case) in self.cases.iter().enumerate() {
            for (place, (result, time_ns)) in case.results.iter().zip(case.times(&rule)).enumerate() {
                let judgement = case.judge(0, place, &rule);
                require(
                    judgement.map(|it| it.verdict) == result.verdict
                        && is_same(judgement.map(|it| it.ratio), result.ratio)
                        && is_same(time_ns, result.time_ns),
                    || format!("cases[{index}].results[{place}]"),
                    || format!("the samples do not give the verdict or intervals of {}", result.contender),
                )?;
            }
            let mismatch = || "it does not follow from the samples".into();
            require(case.unbeaten(&rule) == case.fastest, || format!("cases[{index}].fastest"), mismatch)?;
        }
        let (totals, fastest) = self.sum_totals();
        let agree = |(a, b): (&Total, &Total)| {
            a.verdict == b.verdict && is_same(a.ratio, b.ratio) && is_same(a.time_ns, b.time_ns)
        };
        require(
            totals.len() == self.totals.len()
                && totals.iter().zip(&self.totals).all(agree)
                && fastest == self.fastest_in_total,
            || "totals".into(),
            || "the rows do not give their verdicts or intervals".into(),
        )
    }

    fn check_statuses(&self, case: &CaseReport) -> Result<(), Problem> {
        for (place, result) in case.results.iter().enumerate() {
            let (field, name) = (|| format!("results[{place}]"), &result.contender);
            let ContenderResult { median_ns, verdict, ratio, .. } = result;
            if result.status == Status::Ok {
                let given = match self.is_by_earlier_method() {
                    true => result.median_of_samples(),
                    false => result.time_ns.map(|time| time.estimate),
                };
                let is_timed = median_ns
                    .zip(given)
                    .map_or(self.answers_only && median_ns.is_none(), |(a, b)| is_close(a, b));
                require(is_timed, field, || format!("{name} is ok, but its samples do not give its median"))?;
            } else {
                let has_speed = median_ns.is_some() || case.fastest.contains(name);
                require(!has_speed, field, || {
                    format!("{name} is {}, but has a speed", result.status.name())
                })?;
            }
            let is_pair =
                place > 0 && !self.answers_only && result.is_comparable() && case.results[0].is_comparable();
            let mismatch = || format!("the statuses do not go with the verdict of {name}");
            require([verdict.is_some(), ratio.is_some()] == [is_pair; 2], field, mismatch)?;
        }
        Ok(())
    }
}

fn check_samples(case: &CaseReport) -> Result<(), Problem> {
    for (place, ContenderResult { samples_ns, mean_samples_ns, .. }) in case.results.iter().enumerate() {
        let is_aligned = case.copies.is_empty()
            || (samples_ns.len() == mean_samples_ns.len() && samples_ns.len() <= case.copies.len());
        let holds =
            is_aligned && samples_ns.iter().chain(mean_samples_ns).all(|ns| (1e-3..1e18).contains(ns));
        require(
            holds,
            || format!("results[{place}].samples_ns"),
            || "expected a possible time for each block".into(),
        )?;
    }
    Ok(())
}
