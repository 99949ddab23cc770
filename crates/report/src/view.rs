//! A report as a reader sees it: against the baseline of their choice. Nothing is copied or moved.

use crate::comparison::compare;
use crate::stats::Judgement;
use crate::{CaseReport, ContenderResult, ReplicatedComparison, Report};

/// Contenders go by their place in the suite, whichever is the baseline.
#[derive(Clone, Copy, Debug)]
pub struct ReportView<'a> {
    pub report: &'a Report,
    baseline: usize,
}

/// One contender on one case.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub view: ReportView<'a>,
    pub case: &'a CaseReport,
    pub contender: usize,
}

impl Report {
    /// Against the suite's own baseline.
    pub fn view(&self) -> ReportView<'_> {
        ReportView::new(self, 0)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.view().rows()
    }
}

impl<'a> ReportView<'a> {
    /// A baseline that the report lacks means its own.
    pub fn new(report: &'a Report, baseline: usize) -> Self {
        Self { report, baseline: if baseline < report.suite.contenders.len() { baseline } else { 0 } }
    }

    pub fn baseline(self) -> usize {
        self.baseline
    }

    pub fn baseline_name(self) -> String {
        self.report.contenders().swap_remove(self.baseline)
    }

    /// In the order to list them: the baseline, then the others.
    pub fn contenders(self) -> impl Iterator<Item = usize> + use<> {
        let (baseline, all) = (self.baseline, 0..self.report.suite.contenders.len());
        [baseline].into_iter().chain(all.filter(move |&place| place != baseline))
    }

    pub fn rows(self) -> impl Iterator<Item = Row<'a>> {
        self.report.cases.iter().flat_map(move |case| self.rows_of(case))
    }

    pub fn rows_of(self, case: &'a CaseReport) -> impl Iterator<Item = Row<'a>> {
        self.contenders().map(move |contender| Row { view: self, case, contender })
    }

    /// None if the report has no such row.
    pub fn row(self, case: usize, contender: usize) -> Option<Row<'a>> {
        let case = self.report.cases.get(case).filter(|case| contender < case.results.len())?;
        Some(Row { view: self, case, contender })
    }

    /// Of a contender's total against the baseline's. None unless both hold all of the work.
    pub fn total_judgement(self, contender: usize) -> Option<Judgement> {
        self.report.total_judgement(self.baseline, contender)
    }

    /// The saved comparison, or else one made now. None for the baseline, and while the case is being measured.
    pub fn comparison(self, case: usize, contender: usize) -> Option<ReplicatedComparison> {
        let row = self.row(case, contender).filter(|row| !row.is_baseline() && !row.is_being_measured())?;
        let saved = row.result().comparison.as_ref().filter(|_| self.baseline == 0);
        Some(saved.cloned().unwrap_or_else(|| compare(self, case, contender)))
    }
}

impl<'a> Row<'a> {
    pub fn result(self) -> &'a ContenderResult {
        &self.case.results[self.contender]
    }

    /// The baseline's row in the same case.
    pub fn baseline(self) -> Self {
        Self { contender: self.view.baseline, ..self }
    }

    pub fn is_baseline(self) -> bool {
        self.contender == self.view.baseline
    }

    pub fn is_winner(self) -> bool {
        self.case.winner() == Some(self.contender)
    }

    pub fn is_being_measured(self) -> bool {
        self.view.report.running && !self.case.finished
    }

    /// Against the baseline. None for the baseline, and unless both results are comparable.
    pub fn judgement(self) -> Option<Judgement> {
        self.case.judgement(self.view.baseline, self.contender, &self.view.report.rule())
    }

    /// Whether it is undecided only because sampling ended early.
    pub fn lacks_samples(self) -> bool {
        self.case.lacks_samples(self.view.baseline, self.contender, &self.view.report.rule())
    }
}
