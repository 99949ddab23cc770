//! The numbers in a case's inputs.

use rand::{Rng, RngCore, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256Plus;

use crate::{Case, Fill};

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
        let length = input.stored_len();
        if !input.values.is_empty() {
            return generate(length, |index| finish(input.values[index % input.values.len()].0));
        }
        match input.fill {
            Fill::Uniform => generate(length, move |_| finish(signed_unit(random.next_u64()))),
            Fill::Normal => generate(length, move |_| finish(random.sample(StandardNormal))),
            Fill::Ones => generate(length, |_| finish(1.0)),
            Fill::Zeros => generate(length, |_| finish(0.0)),
        }
    }
}

/// Inlined, this hot loop would make the browser optimize its whole huge caller in every copy,
/// ahead of the kernels.
#[inline(never)]
fn generate<T>(length: usize, value: impl FnMut(usize) -> T) -> Vec<T> {
    (0..length).map(value).collect()
}

/// Maps the top 53 bits onto [-1, 1).
#[inline]
fn signed_unit(bits: u64) -> f64 {
    (bits as i64 >> 11) as f64 * f64::EPSILON
}
