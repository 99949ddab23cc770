//! A run in progress, and how it ends.

use std::ops::{Deref, DerefMut};

use tensormark_suite::{Case, Contender, Plan};

use crate::comparison::compare;
use crate::{CaseReport, ContenderResult, Environment, FORMAT, METHOD, Report, Status, WarningKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Running,
    Complete,
    Cancelled,
    /// It could not go on.
    Stopped,
}

impl Report {
    pub fn state(&self) -> RunState {
        match (self.running, self.complete) {
            (true, _) => RunState::Running,
            (false, true) => RunState::Complete,
            _ if self.has_warning("cancelled") => RunState::Cancelled,
            _ => RunState::Stopped,
        }
    }

    /// This finished run, after an attempt to keep measuring it. However that ended, the result is a
    /// finished run: a case that the attempt did not finish stays as it was.
    pub fn continued_by(self, attempt: Self) -> Self {
        if attempt.complete {
            return attempt;
        }
        let mut report = LiveReport::reopen(self);
        report.elapsed_s = attempt.elapsed_s;
        for (case, later) in report.cases.iter_mut().zip(attempt.cases).filter(|(_, it)| it.is_settled()) {
            *case = later;
        }
        report.end(None)
    }
}

/// The report of a run that goes on. Only ending it gives a report with its totals and every comparison.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveReport(pub(crate) Report);

impl Deref for LiveReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl DerefMut for LiveReport {
    fn deref_mut(&mut self) -> &mut Report {
        &mut self.0
    }
}

impl LiveReport {
    /// Every result is waiting.
    pub fn new(plan: &Plan, environment: Environment, started_at: String) -> Self {
        let result = |case: &Case, contender: &Contender| ContenderResult {
            contender: contender.name.clone(),
            deviation: case.deviation(contender),
            ..ContenderResult::default()
        };
        let cases = plan.cases.iter().map(|case| CaseReport {
            name: case.name.clone(),
            case: case.to_spec(),
            sweep: case.sweep.clone(),
            output_shape: case.output_shape.clone(),
            flops: case.flops,
            reference: None,
            finished: false,
            cut_short: false,
            copies: Vec::new(),
            fastest: Vec::new(),
            results: plan.contenders.iter().map(|contender| result(case, contender)).collect(),
        });
        let left_out: Vec<_> = plan.left_out_contenders.iter().map(|it| it.name.clone()).collect();
        let warning = (!left_out.is_empty()).then(|| WarningKind::ContendersLeftOut(left_out).into());
        Self(Report {
            format: FORMAT,
            method: METHOD,
            suite: plan.suite.clone(),
            environment,
            started_at,
            elapsed_s: 0.0,
            complete: false,
            running: true,
            answers_only: false,
            warnings: warning.into_iter().collect(),
            cases: cases.collect(),
            totals: Vec::new(),
            fastest_in_total: Vec::new(),
            stability: Vec::new(),
        })
    }

    /// Goes on with a run that has ended. Its cases stay finished until they are opened too.
    pub fn reopen(mut report: Report) -> Self {
        (report.running, report.complete) = (true, false);
        (report.totals, report.fastest_in_total) = Default::default();
        Self(report)
    }

    pub fn reopen_case(&mut self, case: usize) {
        self.cases[case].finished = false;
        self.conclude_case(case);
    }

    /// Brings a case's times and verdicts up to date with its statuses and samples.
    pub fn conclude_case(&mut self, case: usize) {
        let rule = self.rule();
        self.cases[case].conclude(&rule);
        let answers_only = self.answers_only;
        for result in &mut self.cases[case].results {
            result.comparison = None;
            // A check's one call is cold, and runs beside the other contenders' calls.
            result.first_call_ns.take_if(|_| answers_only);
        }
    }

    /// Nothing more will be measured in this case, so it may have a winner.
    pub fn finish_case(&mut self, case: usize) {
        self.cases[case].finished = true;
        self.conclude_case(case);
        self.add_comparisons(case);
    }

    /// `cause` says why the run was cut short, if it was.
    pub fn end(mut self, cause: Option<WarningKind>) -> Report {
        (self.running, self.complete) = (false, cause.is_none());
        cause.into_iter().for_each(|cause| self.warn(cause));
        self.cancel_what_waits();
        let is_ours = !self.is_by_earlier_method();
        for case in 0..self.cases.len() {
            if is_ours && !self.cases[case].finished {
                self.cases[case].finished = self.complete;
                self.conclude_case(case);
            }
            self.add_comparisons(case);
        }
        // An earlier version's totals stand, unless it saved rows after them.
        if is_ours || self.totals.is_empty() || self.check_sums().is_err() {
            (self.totals, self.fastest_in_total) = self.sum_totals();
        }
        self.0
    }

    /// Ends a run that was restored and that nothing drives any more. One that had ended stays as it is.
    pub fn abandon(self) -> Report {
        match self.running {
            true => self.end(Some(WarningKind::Stopped("its page was closed or reloaded".into()))),
            false => self.0,
        }
    }

    fn cancel_what_waits(&mut self) {
        let cancel = |status: &mut Status, message: &mut Option<String>| {
            if *status == Status::Waiting {
                (*status, *message) =
                    (Status::Cancelled, Some("the run ended before this was measured".into()));
            }
        };
        for result in self.cases.iter_mut().flat_map(|case| &mut case.results) {
            cancel(&mut result.status, &mut result.message);
        }
        for trial in &mut self.stability {
            cancel(&mut trial.status, &mut trial.error_message);
        }
    }

    fn add_comparisons(&mut self, case: usize) {
        for candidate in 1..self.suite.contenders.len() {
            if self.cases[case].results[candidate].comparison.is_none() {
                self.cases[case].results[candidate].comparison = Some(compare(self.view(), case, candidate));
            }
        }
    }
}
