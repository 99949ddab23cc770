//! Which results fail a run.

use tensormark_report::stats::Verdict;
use tensormark_report::{Report, StabilityResult, Status};
use tensormark_view::table::Rows;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum FailOn {
    /// Any result that is wrong, crashed or timed out, and any failed stability run
    #[default]
    Wrong,
    /// Only what is worse than the baseline: slower, or not ok where the baseline is
    Regression,
}

impl FailOn {
    /// Names each result that fails, with the reason.
    pub fn failures(self, report: &Report) -> Vec<String> {
        let rows = report.rows().filter(|row| {
            let (baseline, result) = (&row.case.results[0], row.result());
            match self {
                Self::Wrong => result.status.is_failure(),
                Self::Regression if result.status == Status::Ok => result.verdict == Some(Verdict::Slower),
                Self::Regression => baseline.status == Status::Ok,
            }
        });
        let baseline = report.contenders().into_iter().next();
        let baseline_passed = |trial: &StabilityResult| {
            let mut passes =
                report.stability.iter().filter(|it| it.passed && Some(&it.contender) == baseline.as_ref());
            passes.any(|it| it.scenario == trial.scenario && it.optimizer == trial.optimizer)
        };
        let trials = report.stability.iter().filter(|trial| match self {
            Self::Wrong => trial.is_failure(),
            Self::Regression => !trial.passed && baseline_passed(trial),
        });
        rows.map(|row| format!("{} on {}: {}", row.result().contender, row.case.name, row.outcome()))
            .chain(trials.map(|trial| {
                format!(
                    "{} on {} with {}: {}",
                    trial.contender,
                    trial.scenario,
                    trial.optimizer,
                    trial.outcome()
                )
            }))
            .collect()
    }
}
