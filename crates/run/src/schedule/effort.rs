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

/// How near a decided ratio should be known, and the nearest that a close total asks of its large parts.
pub(super) const USEFUL_REACH: f64 = 0.09;
const LEAST_REACH: f64 = 0.04;

/// How much a case matters to the suite's answer.
#[derive(Clone, Copy, Debug)]
pub(super) struct Worth {
    /// Its share of the workload, in units of [`ORDINARY_SHARE`].
    weight: f64,
    /// The least log ratio between two contenders' totals.
    closest_totals: f64,
}

impl Worth {
    /// Cases that have no time yet can only make its share smaller.
    pub fn of(case: usize, report: &Report) -> Self {
        if !report.is_workload() {
            return Self { weight: 1.0, closest_totals: f64::INFINITY };
        }
        let part = |row: &CaseReport, contender: usize| {
            row.results[contender].median_ns.map_or(0.0, |ns| ns * row.count() as f64)
        };
        let total = |contender| report.cases.iter().map(|row| part(row, contender)).sum::<f64>();
        let totals: Vec<_> = (0..report.suite.contenders.len()).map(total).collect();
        let shares =
            totals.iter().enumerate().map(|(contender, total)| part(&report.cases[case], contender) / total);
        let gaps = totals
            .iter()
            .enumerate()
            .flat_map(|(at, a)| totals[..at].iter().map(move |b| (a / b).ln().abs()));
        Self {
            weight: shares.fold(0.0, f64::max) / ORDINARY_SHARE,
            closest_totals: gaps.fold(f64::INFINITY, f64::min),
        }
    }

    /// A total's bounds are sums of its rows', so close totals need their large parts to be narrower.
    pub fn useful_reach(self) -> f64 {
        (USEFUL_REACH / self.weight.sqrt()).max((self.closest_totals / 2.0).clamp(LEAST_REACH, USEFUL_REACH))
    }

    /// Of the seconds that an ordinary case may spend on narrowing its interval.
    pub fn share_of_narrowing(self) -> f64 {
        (USEFUL_REACH / self.useful_reach()).max(1.0)
    }

    /// Of the seconds that an ordinary case may spend on a near tie.
    pub fn share_of_time(self) -> f64 {
        (2.5 * self.weight).min(1.0)
    }
}
