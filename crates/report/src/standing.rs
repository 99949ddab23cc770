//! Who won. Every star, sentence and export takes it from here.

use crate::stats::{Judgement, Rule, Verdict};
use crate::{CaseReport, Report, Status};

/// How a case, or the total, came out. Each number is a contender's place in the suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Unfinished,
    /// No contender has a right result.
    Nobody,
    /// It is right, and no other ran.
    OnlyOneThatRan(usize),
    /// Others ran, but were not shown to be right.
    OnlyRightOne(usize),
    /// There are right results, but no two that do all of the same work.
    UnlikeWork,
    /// No rival was shown to beat it, and each of them was beaten.
    Winner(usize),
    NoSingleWinner,
}

impl Standing {
    pub fn winner(self) -> Option<usize> {
        if let Self::Winner(place) = self { Some(place) } else { None }
    }
}

/// One contender's part in a case, or in the total.
struct Entrant<'a> {
    name: &'a str,
    has_run: bool,
    is_right: bool,
    is_comparable: bool,
}

fn standing(entrants: &[Entrant], fastest: &[String]) -> Standing {
    let places = |pick: fn(&Entrant) -> bool| -> Vec<usize> {
        (0..entrants.len()).filter(|&place| pick(&entrants[place])).collect()
    };
    let rivals = places(|it| it.is_comparable);
    match places(|it| it.is_right)[..] {
        [] => Standing::Nobody,
        [only] if places(|it| it.has_run).len() == 1 => Standing::OnlyOneThatRan(only),
        [only] => Standing::OnlyRightOne(only),
        _ if rivals.len() < 2 => Standing::UnlikeWork,
        _ => (rivals.into_iter())
            .find(|&place| fastest == [entrants[place].name])
            .map_or(Standing::NoSingleWinner, Standing::Winner),
    }
}

/// Those of `rivals` that no other was shown to beat. One alone has beaten nobody.
pub(crate) fn unbeaten(rivals: &[usize], judge: impl Fn(usize, usize) -> Option<Judgement>) -> Vec<usize> {
    let is_beaten = |place| {
        rivals.iter().any(|&rival| judge(rival, place).is_some_and(|it| it.verdict == Verdict::Slower))
    };
    rivals.iter().copied().filter(|&place| rivals.len() > 1 && !is_beaten(place)).collect()
}

impl CaseReport {
    pub fn standing(&self) -> Standing {
        if !self.is_settled() {
            return Standing::Unfinished;
        }
        let entrants = self.results.iter().map(|result| Entrant {
            name: &result.contender,
            has_run: result.status.has_run(),
            is_right: result.status == Status::Ok,
            is_comparable: result.is_comparable(),
        });
        standing(&entrants.collect::<Vec<_>>(), &self.fastest)
    }

    pub fn winner(&self) -> Option<usize> {
        self.standing().winner()
    }

    pub(crate) fn unbeaten(&self, rule: &Rule) -> Vec<String> {
        let is_rival = |&place: &usize| {
            self.is_settled()
                && self.results[place].is_comparable()
                && self.results[place].median_ns.is_some()
        };
        let rivals: Vec<_> = (0..self.results.len()).filter(is_rival).collect();
        let places = unbeaten(&rivals, |a, b| self.judgement(a, b, rule));
        places.into_iter().map(|place| self.results[place].contender.clone()).collect()
    }

    pub(crate) fn is_settled(&self) -> bool {
        let is_open = |status| matches!(status, Status::NotRun | Status::Cancelled | Status::Waiting);
        self.finished && !self.results.iter().any(|result| is_open(result.status))
    }
}

impl Report {
    /// A contender counts as right here only if it is so in every case.
    pub fn total_standing(&self) -> Standing {
        if self.totals.is_empty() || !self.cases.iter().all(CaseReport::is_settled) {
            return Standing::Unfinished;
        }
        let entrants = self.totals.iter().enumerate().map(|(place, total)| {
            let statuses = || self.cases.iter().map(move |case| case.results[place].status);
            Entrant {
                name: &total.contender,
                has_run: statuses().all(Status::has_run),
                is_right: statuses().all(|status| status == Status::Ok),
                is_comparable: self.has_whole_total(place),
            }
        });
        standing(&entrants.collect::<Vec<_>>(), &self.fastest_in_total)
    }
}
