//! What a run could not cure, worded once for the page, the terminal and the exports.

use crate::numbers::{counted, duration, list};
use serde::{Deserialize, Serialize};

use crate::Report;

/// The code of [`WarningKind::TooLittleTime`].
pub const TOO_LITTLE_TIME: &str = "too_little_time";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub code: String,
    /// The cause and the remedy.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WarningKind {
    CoarseClock {
        tick_ns: f64,
        isolated: bool,
    },
    Noisy {
        spread_percent: f64,
    },
    Interrupted {
        times: u32,
    },
    BudgetSpent {
        budget_s: f64,
    },
    /// A forecast, while the run goes on.
    TooLittleTime {
        limit_s: f64,
        needs_s: f64,
    },
    /// The time limit ended the run before every case was finished.
    OutOfTime {
        limit_s: f64,
    },
    /// By `enable_framework_comparison = false`.
    ContendersLeftOut(Vec<String>),
    Cancelled,
    /// The user asked to measure all the same.
    Unoptimized,
    /// The run reached its end, but failures of ours cost it these cases or stability trials.
    NotRun {
        cases: usize,
        first_cause: String,
    },
    /// The run could not go on, for this reason.
    Stopped(String),
}

impl From<WarningKind> for Warning {
    fn from(kind: WarningKind) -> Self {
        let (code, message) = match kind {
            WarningKind::CoarseClock { tick_ns, isolated } => {
                let remedy = match isolated {
                    true => {
                        "The browser coarsens it, often as a privacy setting; turn that off for quicker runs."
                    }
                    false => "The page is not cross-origin isolated; serve it over HTTPS or from localhost.",
                };
                let tick = duration(tick_ns);
                (
                    "coarse_clock",
                    format!("The clock ticks every {tick}, so batches were made longer. {remedy}"),
                )
            }
            WarningKind::Noisy { spread_percent } => (
                "busy_machine",
                format!(
                    "Times varied by about {spread_percent:.0}% between blocks, so the machine is probably \
                     busy or throttled. Intervals are wider and more rows end undecided. Close other programs, \
                     plug in the power, and run again."
                ),
            ),
            WarningKind::Interrupted { times } => (
                "interrupted",
                format!(
                    "The tab was hidden, its developer tools were open or the machine slept, so timing was \
                     interrupted {}. What that touched was dropped and repeated.",
                    counted(times as usize, "time")
                ),
            ),
            WarningKind::BudgetSpent { budget_s } => (
                "budget_spent",
                format!(
                    "The budget of {budget_s} s ran out in some cases before the rule was done with them. Raise \
                     benchmark_timeout_s for more evidence."
                ),
            ),
            WarningKind::TooLittleTime { limit_s, needs_s } => (
                TOO_LITTLE_TIME,
                format!(
                    "A time for every case will take about {needs_s:.0} s, more than the limit of {limit_s} s. Raise \
                     the limit, or run fewer cases."
                ),
            ),
            WarningKind::OutOfTime { limit_s } => (
                "stopped",
                format!(
                    "The time limit of {limit_s} s ended the run before every case was finished. Finished rows \
                     stand. Raise the limit, or run fewer cases."
                ),
            ),
            WarningKind::ContendersLeftOut(names) => (
                "contenders_left_out",
                format!("Left out, since enable_framework_comparison is false: {}.", list(&names)),
            ),
            WarningKind::Cancelled => {
                ("cancelled", "The run was cancelled. Finished rows stand; run it again for the rest.".into())
            }
            WarningKind::Unoptimized => (
                "unoptimized",
                "Code that is not optimized is slower by a factor of its own on each engine. Close the browser's \
                 developer tools, and run again.".into(),
            ),
            WarningKind::NotRun { cases, first_cause } => {
                ("stopped", format!("{} could not be run: {first_cause}. The other rows stand.", counted(cases, "case")))
            }
            WarningKind::Stopped(reason) => {
                ("stopped", format!("The run could not go on: {reason}. Finished rows stand."))
            }
        };
        Self { code: code.into(), message }
    }
}

impl Report {
    /// Whether some of its times are of code that the browser did not optimize.
    pub fn is_unoptimized(&self) -> bool {
        self.has_warning("unoptimized")
    }

    /// Replaces an earlier warning of the same kind.
    pub fn warn(&mut self, kind: WarningKind) {
        let warning = Warning::from(kind);
        self.warnings.retain(|earlier| earlier.code != warning.code);
        self.warnings.push(warning);
    }

    /// A run that has ended says what happened instead.
    pub fn withdraw_forecast(&mut self) {
        self.warnings.retain(|warning| warning.code != TOO_LITTLE_TIME);
    }

    pub(crate) fn has_warning(&self, code: &str) -> bool {
        self.warnings.iter().any(|warning| warning.code == code)
    }

    pub(crate) fn has_ending_warning(&self) -> bool {
        self.has_warning("cancelled") || self.has_warning("stopped")
    }
}
