//! A failure as short Markdown, for the engine's issue tracker.

use tensormark_report::{Environment, Report, Status};
use tensormark_suite::{CaseSpec, ContenderSpec, Deviation, Format, Number, Suite};
use tensormark_view::export::markdown::escape;
use tensormark_view::words;

/// A longer output is left to the message, which gives its worst element.
const MOST_VALUES: usize = 32;

/// For the result of one contender on one case, both by position. Empty if there is none.
pub fn bug_report(report: &Report, case: usize, contender: usize) -> String {
    let write = || {
        let (case, spec) = (report.cases.get(case)?, report.suite.contenders.get(contender)?);
        let result = case.results.get(contender)?;
        let message = result.message.as_deref().unwrap_or("no fault was found");
        let mut text = write_bug_report(
            &report.environment,
            report.suite.seed,
            spec,
            &case.case,
            result.status,
            message,
        );
        if let (Some(expected), Some(actual)) = (&case.reference, &result.output)
            && expected.len().max(actual.len()) <= MOST_VALUES
        {
            text += &format!("\n```text\nexpected: {}\nactual:   {}\n```\n", list(expected), list(actual));
        }
        Some(text)
    };
    write().unwrap_or_default()
}

pub(super) fn write_bug_report(
    environment: &Environment,
    seed: u64,
    contender: &ContenderSpec,
    case: &CaseSpec,
    status: Status,
    message: &str,
) -> String {
    // A format that took no part in the fault has no place in its report.
    let is_unquantized = matches!(case.deviation(contender), Some(Deviation::Unquantized { .. }));
    let in_floats = ContenderSpec { name: None, weights: None, ..contender.clone() };
    let contender = if is_unquantized { &in_floats } else { contender };
    let module = contender.module.as_deref().unwrap_or(contender.engine.name());
    let mut environment = environment.clone();
    environment.modules.retain(|other| other.name == module);
    let facts = words::environment(&environment).into_iter();
    let facts: String =
        facts.map(|(label, value)| format!("- {}\n", escape(&format!("{label}: {value}")))).collect();

    let suite =
        Suite { seed, contenders: vec![contender.clone()], cases: vec![case.clone()], ..Suite::default() };
    let toml = suite.to_text(Format::Toml);
    // A name in the suite may hold backticks of its own.
    let fence = "`".repeat(toml.split(|char| char != '`').map(str::len).fold(2, usize::max) + 1);
    let title = format!("{}: {}: {}", contender.default_name(), case.default_name(), status.name());
    format!(
        "### {}\n\n{}\n\nTo repeat it, save this as `case.toml` and run `tensormark check case.toml`:\n\n\
         {fence}toml\n{toml}{fence}\n\n{facts}",
        escape(&title),
        escape(message),
    )
}

fn list(values: &[Number]) -> String {
    values.iter().map(|value| format!("{:?}", value.0)).collect::<Vec<_>>().join(" ")
}
