//! From a failure to the simplest case that still fails in the same way.

use tensormark_run::Host;

use crate::cause::symptom;
use crate::choices::Key;
use crate::engine_pool::{EnginePool, Failure};

/// Choices up to this are lowered by trying every smaller value, and larger ones by bisection.
const FEW: usize = 9;

/// Stops early, with the simplest case so far, once the host's clock passes `deadline_s`.
pub(super) async fn shrink<L: Host>(
    engines: &mut EnginePool<'_, L>,
    host: &L,
    mut failure: Failure,
    deadline_s: f64,
) -> Result<Failure, String> {
    // Dropping choices outright comes first: it is the quickest way down.
    let mut only_drop = true;
    loop {
        let before = failure.case.recipe.clone();
        for key in before.keys() {
            let mut low = 0;
            while low < failure.case.recipe.get(key) && host.now_s() < deadline_s {
                let high = failure.case.recipe.get(key);
                let value = if low == 0 || high <= FEW { low } else { (low + high) / 2 };
                match with_choice(engines, &failure, key, value).await? {
                    Some(simpler) => failure = simpler,
                    None if only_drop => break,
                    None => low = value + 1,
                }
            }
        }
        if !only_drop && failure.case.recipe == before {
            return Ok(failure);
        }
        only_drop = false;
    }
}

async fn with_choice<L: Host>(
    engines: &mut EnginePool<'_, L>,
    failure: &Failure,
    key: Key,
    value: usize,
) -> Result<Option<Failure>, String> {
    let Some(case) = failure.case.remade(&failure.case.recipe.with(key, value)) else { return Ok(None) };
    let failures = engines.failures(&case, |engine| engine == failure.engine).await?;
    Ok(failures.into_iter().flatten().find(|other| symptom(other) == symptom(failure)))
}
