//! Telling failures with one cause from those with another.
//!
//! A shrunk case keeps only what its fault needs, so what it keeps stands for the cause.

use std::collections::BTreeSet;

use tensormark_report::Status;
use tensormark_suite::{Engine, OpKind};

use crate::cases::{COMPUTE, DTYPE, FLASH, RandomCase, WEIGHTS};
use crate::choices::{Key, Recipe};
use crate::engine_pool::Failure;
use crate::inputs::{NON_FINITE, VIEWS};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Symptom {
    engine: Engine,
    op: OpKind,
    status: Status,
    /// A crash's words, without its numbers.
    words: String,
}

pub(super) fn symptom(failure: &Failure) -> Symptom {
    let text = if failure.status == Status::Crashed { &failure.message[..] } else { "" };
    let words = text.chars().filter(|char| char.is_lowercase()).take(80).collect();
    Symptom { engine: failure.engine, op: failure.case.spec.op, status: failure.status, words }
}

/// What sets a case apart beyond its sizes, options and finite data, which shrink to many different minima.
fn traits(recipe: &Recipe) -> BTreeSet<Key> {
    let keys = recipe.keys();
    let has = |name| keys.contains(&(name, 0));
    let mut traits: BTreeSet<_> =
        keys.iter().filter(|(name, _)| VIEWS.contains(name)).map(|&(_, input)| ("view", input)).collect();
    let others = [
        (DTYPE, has(DTYPE) || has(COMPUTE)),
        (WEIGHTS, has(WEIGHTS)),
        (FLASH, has(FLASH)),
        (NON_FINITE, has(NON_FINITE)),
    ];
    traits.extend(others.into_iter().filter(|(_, present)| *present).map(|(name, _)| (name, 0)));
    traits
}

pub(super) struct Cause {
    symptom: Symptom,
    traits: BTreeSet<Key>,
    ends_worker: bool,
    /// Every shrunk case that had this cause.
    minima: Vec<Recipe>,
}

impl Cause {
    pub fn of(shrunk: &Failure) -> Self {
        let recipe = &shrunk.case.recipe;
        let (ends_worker, minima) = (shrunk.ended_worker, vec![recipe.clone()]);
        Self { symptom: symptom(shrunk), traits: traits(recipe), ends_worker, minima }
    }

    /// Takes in a shrunk failure if it has this cause. A crash's words say enough by themselves.
    pub fn absorb(&mut self, shrunk: &Failure) -> bool {
        let recipe = &shrunk.case.recipe;
        let same = self.symptom == symptom(shrunk)
            && (shrunk.status == Status::Crashed || self.traits == traits(recipe));
        if same {
            self.minima.push(recipe.clone());
        }
        same
    }

    /// Whether the failure has all that a shrunk case of this cause has, so need not be shrunk.
    pub fn explains(&self, failure: &Failure) -> bool {
        self.symptom == symptom(failure) && self.is_within(&failure.case)
    }

    /// A looser test, for when shrinking has had its share of the time.
    pub fn may_explain(&self, failure: &Failure) -> bool {
        self.symptom == symptom(failure) && self.traits.is_subset(&traits(&failure.case.recipe))
    }

    /// Whether running this case would likely cost a worker and show nothing new.
    pub fn would_end_worker(&self, engine: Engine, case: &RandomCase) -> bool {
        self.ends_worker
            && (self.symptom.engine, self.symptom.op) == (engine, case.spec.op)
            && self.is_within(case)
    }

    fn is_within(&self, case: &RandomCase) -> bool {
        self.minima.iter().any(|minimum| case.recipe.covers(minimum))
    }
}
