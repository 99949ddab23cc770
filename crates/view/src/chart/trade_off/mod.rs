//! Time against error and bytes, for the ways of doing one piece of work.

mod drawing;

use tensormark_report::ReportView;
use tensormark_report::Row;
use tensormark_report::stats::{Interval, Rule, Verdict};
use tensormark_report::{CaseReport, Report};
use tensormark_suite::{CaseSpec, Dim, Dims};

use super::rows::{groups, identity, time_ns};
use super::text;
use crate::table::Column;
use crate::words;

/// Cases that differ only in their quantization or their cast, on every contender.
#[derive(Clone, Debug)]
pub struct TradeOff<'a> {
    view: ReportView<'a>,
    cases: Vec<&'a CaseReport>,
}

/// One right answer, with what it costs.
#[derive(Clone, Debug)]
pub struct Choice<'a> {
    pub name: String,
    pub row: Row<'a>,
    pub time_ns: Interval,
    /// The error's RMS over the exact answer's.
    pub error: f64,
}

/// Those with a timed answer. Empty unless the report mixes precisions and measures accuracy.
pub fn trade_offs(report: &Report) -> Vec<TradeOff<'_>> {
    if !report.suite.benchmark.enable_accuracy_testing
        || !crate::table::columns(report).contains(&Column::Snr)
    {
        return Vec::new();
    }
    let has_variants = |case: &CaseReport| case.case.config.is_some() || case.case.to.is_some();
    let mut work = report
        .cases
        .iter()
        .map(|case| Some(if has_variants(case) { identity(&plain(case)) } else { case.name.clone() }));
    let group = |indices: Vec<usize>| TradeOff {
        view: report.view(),
        cases: indices.iter().map(|&index| &report.cases[index]).collect(),
    };
    let is_timed = |group: &TradeOff| group.rows().next().is_some();
    groups(&mut work).into_iter().map(group).filter(is_timed).collect()
}

/// The work without its variant. A scheme with channels lays the same values out as a matrix.
fn plain(case: &CaseReport) -> CaseSpec {
    let mut spec = CaseSpec { config: None, to: None, ..case.case.clone() };
    let elements = case.output_shape.iter().fold(1, |all: u64, &size| all.saturating_mul(size as u64));
    for input in &mut spec.inputs {
        input.shape = Dims(vec![Dim::Size(elements)]);
    }
    spec
}

/// Reads a percentage, and gives it as a fraction of 1.
pub fn parse_budget(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("Give a percentage of 0 or more, such as 1 or 0.05.")
}

/// The choices that no other matches in both time and error and betters in one, fastest first.
pub fn pareto_front<'a, 'b>(choices: &'b [Choice<'a>]) -> Vec<&'b Choice<'a>> {
    let cost = |choice: &Choice| (choice.time_ns.estimate, choice.error);
    let mut front: Vec<&Choice> = choices.iter().collect();
    front.sort_unstable_by(|a, b| cost(a).0.total_cmp(&cost(b).0).then(a.error.total_cmp(&b.error)));
    front.dedup_by(|next, kept| next.error >= kept.error && cost(next) != cost(kept));
    front
}

impl Choice<'_> {
    fn bytes(&self) -> Option<u64> {
        self.row.result().stored_bytes
    }

    /// Within a case the report's rule decides. Cases are not interleaved, so there the intervals must part.
    fn beats(&self, other: &Self, rule: &Rule) -> bool {
        if !std::ptr::eq(self.row.case, other.row.case) {
            return self.time_ns.upper < other.time_ns.lower;
        }
        let judgement = self.row.case.judgement(self.row.contender, other.row.contender, rule);
        judgement.is_some_and(|it| it.verdict == Verdict::Slower)
    }
}

impl<'a> TradeOff<'a> {
    pub fn title(&self) -> String {
        match self.cases[..] {
            [only] => only.name.clone(),
            _ => plain(self.cases[0]).default_name(),
        }
    }

    /// What tells a case from the others of the group.
    fn variant(&self, case: &CaseReport) -> Option<String> {
        let cast = case.case.to.map(|to| format!("cast to {to}"));
        let variant = case.case.config.as_ref().map(|config| config.label()).or(cast);
        (self.cases.len() > 1).then(|| variant.unwrap_or_else(|| case.name.clone()))
    }

    /// The timed results that do the work.
    fn rows(&self) -> impl Iterator<Item = Row<'a>> {
        let rows = self.cases.iter().flat_map(|case| self.view.rows_of(case));
        rows.filter(|&row| row.result().is_comparable() && time_ns(row).is_some())
    }

    pub fn choices(&self) -> Vec<Choice<'a>> {
        let choice = |row: Row<'a>| {
            let error =
                Some(10f64.powf(-Column::Snr.value(row)? / 20.0)).filter(|error| error.is_finite())?;
            let name = [self.variant(row.case), Some(words::label(row.result()))];
            let name = name.into_iter().flatten().collect::<Vec<_>>().join(" on ");
            Some(Choice { name, row, time_ns: time_ns(row)?, error })
        };
        self.rows().filter_map(choice).collect()
    }

    /// Names the fastest and the smallest within the budget, and any that tie with them.
    pub fn advice(&self, budget: f64) -> String {
        let rule = &self.view.report.rule();
        let mut within = self.choices();
        within.retain(|choice| choice.error <= budget);
        let limit = text::tick(budget * 100.0);
        let Some(leader) = within.iter().min_by(|a, b| a.time_ns.estimate.total_cmp(&b.time_ns.estimate))
        else {
            return format!("Nothing is within {limit}% error.");
        };
        let names = |keep: &dyn Fn(&Choice) -> bool| -> Vec<&str> {
            within.iter().filter(|choice| keep(choice)).map(|choice| &*choice.name).collect()
        };
        let time = words::duration(leader.time_ns.estimate);
        let mut advice =
            match &names(&|choice| !std::ptr::eq(choice, leader) && !leader.beats(choice, rule))[..] {
                [] if within.len() == 1 => {
                    return format!("Only {} is within {limit}% error ({time}).", leader.name);
                }
                [] => format!("Fastest within {limit}% error: {} ({time}).", leader.name),
                rivals => format!(
                    "Lowest time within {limit}% error: {} ({time}), not shown to be faster than {}.",
                    leader.name,
                    words::list(rivals)
                ),
            };
        if let Some(least) = within.iter().filter_map(Choice::bytes).min() {
            let smallest = words::list(&names(&|choice| choice.bytes() == Some(least)));
            advice += &format!(" Smallest: {smallest} ({}).", words::bytes(least));
        }
        advice
    }
}
