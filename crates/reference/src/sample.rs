//! Which parts of a large output to check.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_protocol::Answer;
use tensormark_suite::Number;

use crate::formula::Pieces;
use crate::scan::{blocks, exceeds, read};

/// The terms that one pass over the sample may take, unless the inputs have more elements.
const BUDGET: u64 = 3_000_000;
/// Enough for accuracy figures that are good to a few tenths of a decibel.
const LEAST_RANDOM: usize = 512;
/// The output is scanned in this many stretches, and each gives its most suspect elements.
const STRETCHES: usize = 16;
const PER_BORDER: usize = 8;

pub(super) enum Sample {
    Whole(usize),
    /// Each in order, and with no piece in both.
    Part {
        random: Vec<usize>,
        suspect: Vec<usize>,
    },
}

impl Sample {
    /// `answers` all have the right shape. Each of the `passes` goes over the whole sample.
    pub fn choose(pieces: &Pieces, answers: &[&Answer], input_len: u64, passes: usize, seed: u64) -> Self {
        let count = pieces.count();
        let affordable = |terms: u64| (terms / pieces.cost).clamp(1, count as u64) as usize;
        let most = affordable(BUDGET.max(2 * input_len));
        if affordable(BUDGET) == count {
            return Self::Whole(count);
        }
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(!seed);
        let share =
            affordable(BUDGET / passes.max(2) as u64).max(LEAST_RANDOM.div_ceil(pieces.len)).min(most);
        let random: Vec<_> = spread(count, share, &mut rng).collect();

        let mut suspect = borders(&pieces.shape, &mut rng);
        suspect.extend(every_index(&pieces.shape, most.min(LEAST_RANDOM.max(4 * share)), most, &mut rng));
        for (position, answer) in answers.iter().enumerate() {
            let elements = odd_elements(answer, peer(answers, position), most);
            suspect.extend(elements.into_iter().map(|element| pieces.holding(element)));
        }
        suspect.sort_unstable();
        suspect.dedup();
        suspect.retain(|piece| random.binary_search(piece).is_err());
        Self::Part { random, suspect }
    }

    /// Drops the pieces that were picked for looking suspect, except these.
    pub fn keep_suspects(&mut self, kept: &[usize]) {
        if let Self::Part { suspect, .. } = self {
            suspect.retain(|piece| kept.contains(piece));
        }
    }

    /// Passes each piece, and whether it was picked without regard to what it holds.
    pub fn for_each(&self, mut visit: impl FnMut(usize, bool)) {
        match self {
            Self::Whole(count) => (0..*count).for_each(|piece| visit(piece, true)),
            Self::Part { random, suspect } => {
                random.iter().for_each(|&piece| visit(piece, true));
                suspect.iter().for_each(|&piece| visit(piece, false));
            }
        }
    }
}

/// One number from each of `picks` equal stretches of `0..count`, so no long run is skipped.
fn spread(count: usize, picks: usize, rng: &mut impl Rng) -> impl Iterator<Item = usize> {
    let picks = picks.min(count);
    let edge = move |stretch: usize| (stretch as u64 * count as u64 / picks as u64) as usize;
    (0..picks).map(move |stretch| rng.random_range(edge(stretch)..edge(stretch + 1)))
}

/// A random position whose index along `axis` is `at`.
fn somewhere_at(shape: &[usize], axis: usize, at: usize, rng: &mut impl Rng) -> usize {
    let (outer, inner): (usize, usize) = (shape[..axis].iter().product(), shape[axis + 1..].iter().product());
    (rng.random_range(0..outer) * shape[axis] + at) * inner + rng.random_range(0..inner)
}

/// Every corner, and a few places on every face.
fn borders(shape: &[usize], rng: &mut impl Rng) -> Vec<usize> {
    let mut places = vec![0];
    for &size in shape {
        places = places.iter().flat_map(|corner| [corner * size, corner * size + size - 1]).collect();
    }
    for (axis, &size) in shape.iter().enumerate().filter(|(_, size)| **size > 1) {
        for at in [0, size - 1].repeat(PER_BORDER) {
            places.push(somewhere_at(shape, axis, at, rng));
        }
    }
    places
}

/// A place at every index of every axis. The first two axes, which hold batches and channels, get
/// up to `most_leading` places, and the others up to `most`.
fn every_index(shape: &[usize], most: usize, most_leading: usize, rng: &mut impl Rng) -> Vec<usize> {
    let mut places = Vec::new();
    for (axis, &size) in shape.iter().enumerate() {
        let picks = if axis < 2 && shape.len() > 1 { most_leading } else { most };
        let indices: Vec<_> = spread(size, picks, rng).collect();
        places.extend(indices.into_iter().map(|at| somewhere_at(shape, axis, at, rng)));
    }
    places
}

/// The answer to compare with: one of the same precision if possible, whose noise hides least.
fn peer<'a>(answers: &[&'a Answer], position: usize) -> Option<&'a Answer> {
    let precision =
        |answer: &Answer| (answer.contender.dtype, answer.contender.compute, answer.contender.weights);
    let earlier = &answers[..position];
    earlier.iter().find(|other| precision(other) == precision(answers[position])).or(earlier.first()).copied()
}

/// Up to about `most` elements that are not finite, and in each stretch the element that differs
/// most from the peer's, or without a peer the largest.
fn odd_elements(answer: &Answer, peer: Option<&Answer>, most: usize) -> Vec<usize> {
    let (output, len) = (&answer.output, answer.output.len());
    let (mut odd, mut non_finite) = (Vec::new(), Thinned::new(most));
    let stretch = len.div_ceil(STRETCHES);
    for start in (0..len).step_by(stretch) {
        let (mut widest, mut widest_at) = (0.0, None);
        for block in blocks(start..len.min(start + stretch)) {
            let mut gaps = read(output, block.clone());
            if let Some(peer) = peer {
                gaps.iter_mut()
                    .zip(&read(&peer.output, block.clone()))
                    .for_each(|(gap, other)| *gap -= other);
            }
            if !exceeds(&gaps, f64::min(widest, f64::MAX)) {
                continue;
            }
            for (element, mut gap) in block.zip(gaps.map(f64::abs)) {
                if !gap.is_finite() {
                    let value = output.get(element);
                    let agreed = peer.is_some_and(|peer| Number(peer.output.get(element)) == Number(value));
                    gap = if agreed { 0.0 } else { f64::INFINITY };
                    if !value.is_finite() {
                        non_finite.push(element);
                    }
                }
                if gap > widest {
                    (widest, widest_at) = (gap, Some(element));
                }
            }
        }
        odd.extend(widest_at);
    }
    odd.extend(non_finite.kept);
    odd
}

/// Keeps everything until it has too much, and then an evenly spaced part.
struct Thinned {
    kept: Vec<usize>,
    most: usize,
    seen: usize,
    spacing: usize,
}

impl Thinned {
    fn new(most: usize) -> Self {
        Self { kept: Vec::new(), most, seen: 0, spacing: 1 }
    }

    fn push(&mut self, element: usize) {
        if self.seen.is_multiple_of(self.spacing) {
            self.kept.push(element);
        }
        self.seen += 1;
        if self.kept.len() > self.most {
            self.kept = self.kept.iter().copied().step_by(2).collect();
            self.spacing *= 2;
        }
    }
}
