//! Whether more blocks would be of the same code as a report's.

use std::collections::BTreeSet;

use tensormark_report::Report;
use tensormark_suite::Plan;

use crate::{Host, WorkerError, WorkerPool};

/// The modules of the report's open cases that are no longer what it records, by name.
pub async fn changed_modules(
    plan: &Plan,
    report: &Report,
    host: &impl Host,
) -> Result<Vec<String>, WorkerError> {
    let open = report.open_cases().into_iter();
    let contenders: BTreeSet<_> = open.flat_map(|case| report.cases[case].in_every_block()).collect();
    let mut pool =
        WorkerPool::new(host, contenders.into_iter().map(|place| (&plan.contenders[place]).into()));
    for worker in &mut pool.workers {
        worker.ask(async |_| Ok(())).await?;
    }
    let modules = pool.workers.into_iter().filter_map(|worker| worker.module);
    let changed = modules.filter(|module| !report.environment.modules.contains(module));
    Ok(Vec::from_iter(changed.map(|module| module.name).collect::<BTreeSet<_>>()))
}
