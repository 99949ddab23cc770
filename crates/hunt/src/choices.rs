//! The random choices behind a case, kept by name so that each can be simplified on its own.
//!
//! Zero is always the simplest choice, and any set of choices builds a case.

use std::collections::{BTreeMap, BTreeSet};

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// What is chosen, and for which input or axis.
pub(super) type Key = (&'static str, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Choice {
    /// A case with more of it is likely to show the same fault.
    Amount(usize),
    Kind(usize),
}

/// The choices that are not zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Recipe(BTreeMap<Key, Choice>);

impl Recipe {
    pub fn keys(&self) -> BTreeSet<Key> {
        self.0.keys().copied().collect()
    }

    pub fn get(&self, key: Key) -> usize {
        self.0.get(&key).map_or(0, |&(Choice::Amount(value) | Choice::Kind(value))| value)
    }

    pub fn with(&self, key: Key, value: usize) -> Self {
        let mut changed = self.clone();
        if let Some(Choice::Amount(old) | Choice::Kind(old)) = changed.0.get_mut(&key) {
            *old = value;
        }
        changed
    }

    /// Whether this has everything that `smaller` has.
    pub fn covers(&self, smaller: &Self) -> bool {
        smaller.0.iter().all(|(&key, &choice)| match choice {
            Choice::Amount(least) => self.get(key) >= least,
            Choice::Kind(kind) => self.get(key) == kind,
        })
    }
}

pub(super) enum Source<'a> {
    Random(&'a mut Xoshiro256PlusPlus),
    Replay(&'a Recipe),
}

pub(super) struct Choices<'a> {
    source: Source<'a>,
    pub made: Recipe,
}

impl<'a> Choices<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self { source, made: Recipe::default() }
    }

    /// From 1 to `most` with the given chance, and otherwise 0.
    pub fn amount(&mut self, key: Key, chance: f64, most: usize) -> usize {
        self.choose(key, most, Choice::Amount, |rng| sometimes(rng, chance, most))
    }

    pub fn flag(&mut self, key: Key, chance: f64) -> bool {
        self.amount(key, chance, 1) == 1
    }

    /// Like [`Self::amount`], for numbers that only name alternatives.
    pub fn kind(&mut self, key: Key, chance: f64, most: usize) -> usize {
        self.choose(key, most, Choice::Kind, |rng| sometimes(rng, chance, most))
    }

    /// Any of `0..count`, evenly.
    pub fn index(&mut self, key: Key, count: usize) -> usize {
        self.kind(key, 1.0 - 1.0 / count as f64, count - 1)
    }

    /// From 1 to `most`, and usually 4 or less.
    pub fn size(&mut self, key: Key, most: usize) -> usize {
        1 + self.choose(key, most - 1, Choice::Amount, |rng| {
            let end = if rng.random_bool(0.75) { most.min(4) } else { most };
            rng.random_range(0..end)
        })
    }

    fn choose(
        &mut self,
        key: Key,
        most: usize,
        record: fn(usize) -> Choice,
        draw: impl FnOnce(&mut Xoshiro256PlusPlus) -> usize,
    ) -> usize {
        let value = match &mut self.source {
            Source::Random(rng) => draw(rng),
            Source::Replay(recipe) => recipe.get(key).min(most),
        };
        if value > 0 {
            self.made.0.insert(key, record(value));
        }
        value
    }
}

fn sometimes(rng: &mut impl Rng, chance: f64, most: usize) -> usize {
    if most > 0 && rng.random_bool(chance) { rng.random_range(1..=most) } else { 0 }
}
