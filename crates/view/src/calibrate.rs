//! What difference this machine can resolve: identical and handicapped contenders, and their verdicts.

use tensormark_report::stats::Verdict;
use tensormark_report::{Report, RunState, Status};
use tensormark_suite::{ContenderSpec, Format, Suite};

use crate::table::TextTable;

const SUITE_NAME: &str = "Calibration";

pub fn suite() -> Suite {
    Suite::parse(include_str!("../../../presets/calibration.toml"), Format::Toml)
        .expect("a test reads this file")
}

/// One step per contender after the baseline, from the smallest handicap up.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    steps: Vec<Step>,
    margin_percent: f64,
    state: RunState,
}

#[derive(Clone, Debug, PartialEq)]
struct Step {
    handicap_percent: f64,
    cases: usize,
    /// Slower if handicapped; equivalent if identical.
    right: usize,
    undecided: usize,
    /// Any other verdict.
    mistaken: usize,
    /// Intervals that hold the true ratio.
    covering: usize,
}

impl Calibration {
    /// None unless this is a whole calibration.
    pub fn if_finished(report: &Report) -> Option<Self> {
        Self::of(report).filter(|_| report.complete)
    }

    /// None unless the run is a calibration, of this release or another: one contender against itself.
    pub fn of(report: &Report) -> Option<Self> {
        let bare =
            |spec: &ContenderSpec| ContenderSpec { name: None, handicap_percent: None, ..spec.clone() };
        let (baseline, others) = report.suite.contenders.split_first()?;
        let is_calibration = report.suite.name.as_deref() == Some(SUITE_NAME)
            && !report.answers_only
            && baseline.handicap_percent.is_none()
            && others.iter().any(|other| other.handicap_percent.is_some())
            && others.iter().all(|other| bare(other) == bare(baseline));
        is_calibration.then(|| Self::count_verdicts(report))
    }

    fn count_verdicts(report: &Report) -> Self {
        let step = |index: usize| {
            let handicap_percent = report.suite.contenders[index].handicap_percent.unwrap_or(0.0);
            let truth = if handicap_percent > 0.0 { Verdict::Slower } else { Verdict::Equivalent };
            let results =
                || report.cases.iter().map(|case| &case.results[index]).filter(|it| it.status == Status::Ok);
            let called = |verdict| results().filter(|result| result.verdict == Some(verdict)).count();
            let (right, undecided) = (called(truth), called(Verdict::Undecided));
            let ratios = || results().filter_map(|result| result.ratio);
            Step {
                handicap_percent,
                cases: report.cases.len(),
                right,
                undecided,
                mistaken: ratios().count() - right - undecided,
                covering: ratios().filter(|ratio| ratio.contains(1.0 + handicap_percent / 100.0)).count(),
            }
        };
        let mut steps: Vec<_> = (1..report.suite.contenders.len()).map(step).collect();
        steps.sort_by(|a, b| a.handicap_percent.total_cmp(&b.handicap_percent));
        Self { steps, margin_percent: report.suite.margin_percent, state: report.state() }
    }

    /// No verdict was false, and some handicap was found every time.
    pub fn passed(&self) -> bool {
        self.mistakes() == 0 && self.resolution_percent().is_some()
    }

    fn mistakes(&self) -> usize {
        self.steps.iter().map(|step| step.mistaken).sum()
    }

    /// The smallest handicap that was found in every case, as was every larger one.
    pub fn resolution_percent(&self) -> Option<f64> {
        let found = self
            .steps
            .iter()
            .rev()
            .take_while(|step| step.handicap_percent > 0.0 && step.right == step.cases);
        found.last().map(|step| step.handicap_percent)
    }

    pub fn sentence(&self) -> String {
        let cause = match self.state {
            RunState::Complete => return self.findings(),
            RunState::Running => "has not ended",
            RunState::Cancelled => "was cancelled",
            RunState::Stopped => "could not go on",
        };
        format!("Unfinished: the calibration {cause}, so it says nothing about this machine.")
    }

    fn findings(&self) -> String {
        let resolution = match self.resolution_percent() {
            Some(percent) => format!("This machine resolves a difference of {percent}%."),
            None => "No handicap was found in every case; close other programs and calibrate again.".into(),
        };
        let same = self.steps.iter().filter(|step| step.handicap_percent == 0.0).map(|step| {
            let (margin, right, cases) = (self.margin_percent, step.right, step.cases);
            format!(" Identical code was shown to be within {margin}% in {right} of {cases} cases.")
        });
        let mistakes = match self.mistakes() {
            0 => " No verdict was false.".into(),
            count => format!(
                " False verdicts: {count}. Do not trust close results from this machine as it is now."
            ),
        };
        resolution + &same.collect::<String>() + &mistakes
    }

    pub fn table(&self) -> TextTable {
        let row = |step: &Step| {
            let difference = match step.handicap_percent {
                0.0 => "none".into(),
                percent => format!("{percent}% slower"),
            };
            let counts = [step.right, step.undecided, step.mistaken, step.covering];
            [difference].into_iter().chain(counts.map(|count| format!("{count} of {}", step.cases))).collect()
        };
        let headers = [
            ("True difference", false),
            ("Right verdict", true),
            ("Undecided", true),
            ("False verdict", true),
            ("Interval holds it", true),
        ];
        TextTable::new(&headers, self.steps.iter().map(row))
    }
}
