//! Whether a run passes, fails or could not tell.

use tensormark_report::stats::Verdict;
use tensormark_report::{Report, Row, StabilityResult, Status};
use tensormark_view::words;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    /// Any result that is wrong, crashed or timed out, and any failed stability run
    #[default]
    Wrong,
    /// Only what is worse than the baseline: slower, or failed or unsupported where the baseline is ok
    Regression,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Passed,
    /// Names each result that fails, with the reason.
    Failed(Vec<String>),
    /// Nothing failed, but the run is no evidence of that. Gives the cause and the remedy.
    Unproven(String),
}

impl FailOn {
    /// Of a run that was not cut short.
    pub fn rule_on(self, report: &Report) -> Ruling {
        let failures = self.failures(report);
        if !failures.is_empty() {
            return Ruling::Failed(failures);
        }
        let statuses = report.rows().map(|row| row.result().status);
        if !statuses.chain(report.stability.iter().map(|trial| trial.status)).any(Status::has_run) {
            return Ruling::Unproven("Nothing ran. The reasons are above.".into());
        }
        match self {
            Self::Wrong => Ruling::Passed,
            Self::Regression => lack_of_evidence(report).map_or(Ruling::Passed, Ruling::Unproven),
        }
    }

    fn failures(self, report: &Report) -> Vec<String> {
        let is_lost = |status: Status| status.is_failure() || status == Status::Unsupported;
        let rows = report.rows().filter(|row| match (self, row.judgement()) {
            (Self::Wrong, _) => row.result().status.is_failure(),
            (Self::Regression, Some(judgement)) => judgement.verdict == Verdict::Slower,
            (Self::Regression, None) => {
                row.baseline().result().status == Status::Ok && is_lost(row.result().status)
            }
        });
        let trials = report.stability.iter().filter(|trial| match self {
            Self::Wrong => trial.is_failure(),
            Self::Regression => {
                (trial.is_failure() || is_lost(trial.status)) && baseline_passed(report, trial)
            }
        });
        let trial_line = |trial: &StabilityResult| {
            format!("{} on {} with {}: {}", trial.contender, trial.scenario, trial.optimizer, trial.outcome())
        };
        rows.map(|row| format!("{}: {}", name(row), words::outcome(row)))
            .chain(trials.map(trial_line))
            .collect()
    }
}

fn lack_of_evidence(report: &Report) -> Option<String> {
    let is_compared = |trial: &StabilityResult| trial.passed && baseline_passed(report, trial);
    let is_ok = |row: Row| row.result().status == Status::Ok;
    let has_rival = |row: Row| match report.answers_only {
        true => !row.is_baseline() && is_ok(row) && is_ok(row.baseline()),
        false => row.judgement().is_some(),
    };
    if !report.rows().any(has_rival) && !report.stability.iter().any(is_compared) {
        let baseline = report.view().baseline_name();
        return Some(format!(
            "Nothing was compared: {baseline} and another contender must be ok in the same case."
        ));
    }
    let starved: Vec<_> = report.rows().filter(|row| row.lacks_samples()).map(name).collect();
    let limit = if report.suite.benchmark.time_limit_s.is_some() { "the time limit, or " } else { "" };
    (!starved.is_empty()).then(|| {
        format!(
            "Never decided, for lack of samples: {}. Raise {limit}benchmark_timeout_s.",
            words::list(&starved)
        )
    })
}

/// False for the baseline's own trial.
fn baseline_passed(report: &Report, trial: &StabilityResult) -> bool {
    let baseline = report.view().baseline_name();
    let is_twin = |it: &&StabilityResult| it.scenario == trial.scenario && it.optimizer == trial.optimizer;
    let mut twins = report.stability.iter().filter(is_twin);
    trial.contender != baseline && twins.any(|it| it.contender == baseline && it.passed)
}

fn name(row: Row) -> String {
    format!("{} on {}", words::label(row.result()), row.case.name)
}
