//! The numbers in a case's inputs.

use rand::{Rng, RngCore, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256Plus;

use super::{Case, Fill};

impl Case {
    /// The stored values of one input, row-major and before any view, each passed to `convert`.
    ///
    /// They depend only on the seed, the input and its position, so a case gives the same tensors
    /// when it is copied into another suite.
    pub fn stored_values<T>(&self, seed: u64, position: usize, convert: impl Fn(f64) -> T) -> Vec<T> {
        let input = &self.inputs[position];
        let (scale, offset) = (input.scale, input.offset);
        let finish = |value: f64| convert(value * scale + offset);
        let mut random = Xoshiro256Plus::seed_from_u64(seed);
        (0..position).for_each(|_| random.jump());
        let each = 0..input.stored_len();
        if !input.values.is_empty() {
            return each.map(|i| finish(input.values[i % input.values.len()].0)).collect();
        }
        match input.fill {
            Fill::Uniform => each.map(|_| finish(signed_unit(random.next_u64()))).collect(),
            Fill::Normal => each.map(|_| finish(random.sample(StandardNormal))).collect(),
            Fill::Ones => each.map(|_| finish(1.0)).collect(),
            Fill::Zeros => each.map(|_| finish(0.0)).collect(),
        }
    }
}

/// Maps the top 53 bits onto [-1, 1).
#[inline]
fn signed_unit(bits: u64) -> f64 {
    (bits as i64 >> 11) as f64 * f64::EPSILON
}
