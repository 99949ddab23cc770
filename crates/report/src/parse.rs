//! Opening a saved report.

use serde::Deserialize;
use tensormark_suite::{Format, Problem, limits};

use crate::{CaseReport, FORMAT, Report};

impl Report {
    /// Every case of the result has one result per contender.
    pub fn parse(text: &str) -> Result<Self, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        if text.len() > limits::REPORT_FILE_BYTES {
            let most = limits::REPORT_FILE_BYTES >> 20;
            return Err(Problem::new("", format!("the report is over the limit of {most} MiB")));
        }
        let read = Format::Json.read::<Self>(text);
        let format = match &read {
            Ok(report) => report.format,
            Err(_) => Format::Json.read::<Versioned>(text).map_or(FORMAT, |other| other.format),
        };
        if format != FORMAT {
            let message =
                format!("this version opens report format {FORMAT}, not {format}; update tensormark");
            return Err(Problem::new("format", message));
        }
        let report = read?;
        report.check_layout()?;
        Ok(report)
    }

    fn check_layout(&self) -> Result<(), Problem> {
        let names = self.contenders();
        if !(1..=limits::CONTENDERS).contains(&names.len()) {
            return Err(Problem::new("suite.contenders", format!("expected 1 to {}", limits::CONTENDERS)));
        }
        let message = "expected one entry per contender, in the suite's order";
        if !self.totals.is_empty() && !self.totals.iter().map(|total| &total.contender).eq(&names) {
            return Err(Problem::new("totals", message));
        }
        let differs = |case: &CaseReport| !case.results.iter().map(|result| &result.contender).eq(&names);
        match self.cases.iter().position(differs) {
            Some(index) => Err(Problem::new(format!("cases[{index}].results"), message)),
            None => Ok(()),
        }
    }
}
