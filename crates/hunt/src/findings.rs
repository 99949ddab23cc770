//! What a hunt found, as data, as a suite and in words.

use serde::{Deserialize, Serialize};
use tensormark_report::{Environment, Status};
use tensormark_suite::{CaseSpec, ContenderSpec, Suite, limits};
use tensormark_view::words;

use crate::bug_report::write_bug_report;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HuntReport {
    /// Of the cases, and of the data in them.
    pub seed: u64,
    pub elapsed_s: f64,
    /// The random cases that ran. Those made while shrinking are not counted.
    pub cases: u64,
    pub environment: Environment,
    /// Why the hunt could not start, or could not go on.
    pub error: Option<String>,
    /// One per cause, in the order found.
    pub findings: Vec<HuntFinding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HuntFinding {
    pub contender: ContenderSpec,
    /// The smallest case that showed it.
    pub case: CaseSpec,
    pub status: Status,
    pub message: String,
    /// How many of the random cases failed like this.
    pub failures: u64,
}

impl HuntFinding {
    /// Such as `candle f16: sum 4096`. Views are named, since the shapes do not show them.
    pub fn title(&self) -> String {
        let named = self.case.op.signature().inputs.iter().zip(&self.case.inputs);
        let viewed: Vec<_> =
            named.filter(|(_, input)| !input.view.is_empty()).map(|(name, _)| name).collect();
        let views = if viewed.is_empty() {
            String::new()
        } else {
            format!(", with a view of {}", words::list(&viewed))
        };
        format!("{}: {}{views}", self.contender.default_name(), self.case.default_name())
    }
}

impl HuntReport {
    /// Every finding's case, on every contender that a finding names. None if nothing was found.
    pub fn to_suite(&self) -> Option<Suite> {
        let name = Some("Found by hunting".into());
        let mut suite = Suite { name, seed: self.seed, ..Suite::default() };
        for (number, finding) in (1..).zip(&self.findings) {
            if !suite.contenders.contains(&finding.contender) {
                suite.contenders.push(finding.contender.clone());
            }
            let name = Some(format!("{number}. {}", finding.title()));
            suite.cases.push(CaseSpec { name, ..finding.case.clone() });
        }
        let left_out = suite.contenders.split_off(suite.contenders.len().min(limits::CONTENDERS));
        let mut description = "Each case is named after the contender that fails it. To repeat them, use \
                               `tensormark check`, or Check answers on the page."
            .to_string();
        if !left_out.is_empty() {
            let names: Vec<_> = left_out.iter().map(ContenderSpec::default_name).collect();
            description += &format!(" There was no room for the contenders {}.", words::list(&names));
        }
        suite.description = Some(description);
        (!suite.cases.is_empty()).then_some(suite)
    }

    /// What it found, and why it did not run or ended early.
    pub fn summary(&self) -> String {
        if let (Some(cause), 0) = (&self.error, self.cases) {
            return format!("The hunt did not run: {cause}.");
        }
        let ending =
            self.error.as_ref().map(|cause| format!(" It ended early: {cause}.")).unwrap_or_default();
        let found = match self.findings.len() {
            0 => "no fault".into(),
            count => words::counted(count, "fault"),
        };
        let cases = words::counted(self.cases as usize, "case");
        format!("Found {found} in {cases} ({:.0} s, seed {}).{ending}", self.elapsed_s, self.seed)
    }

    /// Markdown for the finding at `index`. Empty if there is none.
    pub fn bug_report(&self, index: usize) -> String {
        let write = |HuntFinding { contender, case, status, message, .. }: &HuntFinding| {
            write_bug_report(&self.environment, self.seed, contender, case, *status, message)
        };
        self.findings.get(index).map(write).unwrap_or_default()
    }
}
