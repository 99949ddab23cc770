//! What a scripted machine does to the times.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// What disturbs the times. Spreads are standard deviations of a logarithm.
#[derive(Clone, Copy, Debug, Default)]
pub struct Noise {
    pub tick_ns: f64,
    pub per_batch: f64,
    /// The mean of an exponential delay on each batch, as a share of it.
    pub skew: f64,
    /// Of each compiled copy on each case.
    pub per_copy: f64,
    /// The share of time in which the machine is 1.65 times slower, in spells of 0.7 ms.
    pub two_speeds: f64,
    /// The amplitude of a slow swing of the whole machine.
    pub drift: f64,
    /// The share of time that falls in 20 ms bursts at half speed.
    pub bursts: f64,
    /// A fresh copy runs a case three times slower until it is compiled, which takes this long.
    /// Cases are compiled one after another.
    pub slow_tier_ns: f64,
}

impl Noise {
    pub const QUIET: Self = Self {
        tick_ns: 5e3,
        per_batch: 0.005,
        skew: 0.0,
        per_copy: 0.0,
        two_speeds: 0.0,
        drift: 0.0,
        bursts: 0.0,
        slow_tier_ns: 0.0,
    };
}

/// When work that starts at `now_ns` ends.
pub(super) fn at_two_speeds(mut now_ns: f64, mut work_ns: f64, slow_share: f64) -> f64 {
    const SPELL_NS: f64 = 0.7e6;
    let mut spell = (now_ns / SPELL_NS) as u64;
    if slow_share == 0.0 {
        return now_ns + work_ns;
    }
    loop {
        let slowdown =
            if Xoshiro256PlusPlus::seed_from_u64(!spell).random_bool(slow_share) { 1.65 } else { 1.0 };
        spell += 1;
        let fitting_ns = (spell as f64 * SPELL_NS - now_ns) / slowdown;
        if work_ns <= fitting_ns {
            return now_ns + work_ns * slowdown;
        }
        (now_ns, work_ns) = (spell as f64 * SPELL_NS, work_ns - fitting_ns);
    }
}
