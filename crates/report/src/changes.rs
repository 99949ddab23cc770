//! Following a run from elsewhere: the CLI does so from another process, and the history from storage.

use serde::{Deserialize, Serialize};
use tensormark_suite::{Format, Problem};

use crate::{CaseReport, Environment, LiveReport, Report, Warning};

/// The place of the [`Head`], which is past that of any row.
const HEAD: usize = u32::MAX as usize;

/// The parts of a report that changed, so that following a run costs no more as the suite grows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// JSON by its place: the cases, then the stability trials, then the head. Only a place's latest counts.
    pub parts: Vec<(usize, String)>,
}

/// All that changes outside the rows.
#[derive(Serialize, Deserialize)]
struct Head {
    environment: Environment,
    started_at: String,
    elapsed_s: f64,
    warnings: Vec<Warning>,
}

impl Changes {
    pub fn of(report: &Report, cases: &[usize], trials: &[usize]) -> Self {
        let head = Head {
            environment: report.environment.clone(),
            started_at: report.started_at.clone(),
            elapsed_s: report.elapsed_s,
            warnings: report.warnings.clone(),
        };
        let cases = cases.iter().map(|&index| (index, json(&report.cases[index])));
        let trials = trials.iter().map(|&index| (report.cases.len() + index, json(&report.stability[index])));
        Self { parts: cases.chain(trials).chain([(HEAD, json(&head))]).collect() }
    }

    pub(crate) fn apply_to(&self, report: &mut Report) -> Result<(), Problem> {
        for (place, json) in &self.parts {
            let foreign = || Problem::new(format!("cases[{place}]"), "does not belong to this run");
            match place.checked_sub(report.cases.len()) {
                _ if *place == HEAD => {
                    Head {
                        environment: report.environment,
                        started_at: report.started_at,
                        elapsed_s: report.elapsed_s,
                        warnings: report.warnings,
                    } = Format::read_json(json)?;
                }
                None => {
                    let later: CaseReport = Format::read_json(json)?;
                    if later.results.len() != report.cases[*place].results.len() {
                        return Err(foreign());
                    }
                    report.cases[*place] = later;
                }
                Some(trial) if trial == report.stability.len() => {
                    report.stability.push(Format::read_json(json)?);
                }
                Some(trial) => {
                    let row = report.stability.get_mut(trial).ok_or_else(foreign)?;
                    *row = Format::read_json(json)?;
                }
            }
        }
        Ok(())
    }
}

impl LiveReport {
    pub fn apply(&mut self, changes: &Changes) -> Result<(), Problem> {
        changes.apply_to(self)
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a report has string keys")
}
