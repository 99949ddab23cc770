//! How much time a case is worth.

use tensormark_report::{CaseReport, Report};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// Only as much as any verdict needs, so that every case has one before the time is up.
    FirstLook,
    Usual,
    /// No undecided pair is given up until it has had this many more seconds.
    Further {
        seconds: f64,
    },
}

/// A case with this share of a workload, or any case of another suite, has a worth of 1.
const ORDINARY_SHARE: f64 = 0.05;

/// How much a case matters to the suite's answer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Worth(f64);

impl Worth {
    /// Cases that have no time yet can only make its share smaller.
    pub fn of(case: usize, report: &Report) -> Self {
        let part = |row: &CaseReport, contender: usize| {
            row.results[contender].median_ns.map_or(0.0, |ns| ns * row.count() as f64)
        };
        let share = |contender: usize| {
            part(&report.cases[case], contender)
                / report.cases.iter().map(|row| part(row, contender)).sum::<f64>()
        };
        match report.is_workload() {
            true => Self((0..report.suite.contenders.len()).map(share).fold(0.0, f64::max) / ORDINARY_SHARE),
            false => Self(1.0),
        }
    }

    /// How near a decided ratio should be known. A total's bounds are sums of its rows', so large parts need more.
    pub fn useful_reach(self) -> f64 {
        (0.09 / self.0.sqrt()).max(0.04)
    }

    /// Of the seconds that an ordinary case may spend on narrowing its interval.
    pub fn share_of_narrowing(self) -> f64 {
        (self.0 / 3.0).clamp(1.0, 3.0)
    }

    /// Of the seconds that an ordinary case may spend on a near tie.
    pub fn share_of_time(self) -> f64 {
        (2.5 * self.0).min(1.0)
    }
}
