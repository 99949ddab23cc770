//! How far honest rounding can move a result. docs/checking.md gives the reasoning.

use tensormark_suite::DType;

/// Roundings beside a sum's additions: products, a scale, a change of dtype.
const EXTRA_ROUNDINGS: f64 = 4.0;
/// A sum that has lost more than this share of its terms' size has stalled.
const STALL: f64 = 1.0 / 16.0;
/// Rounding moves a sum of random signs further than this many `epsilon * sqrt(n * Σ term²)` about
/// once in 10⁹ sums. It typically moves it by a tenth of that.
const WALK: f64 = 1.5;
/// The most that `epsilon * sqrt(n)` counts for. Past it a running total drowns its own terms.
const LONGEST_WALK: f64 = 0.5;

/// One element of the right answer.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Expected {
    pub value: f64,
    /// For rounding on the way to the value. Storing it adds a little more.
    pub tolerance: f64,
    /// The largest magnitude that an intermediate result can have.
    pub peak: f64,
    /// PyTorch's own kernels differ on whether this element is NaN.
    pub may_be_nan: bool,
    /// The dtype or format cannot hold what the value depends on, so no answer can be judged.
    pub undetermined: bool,
    /// Rounding can be as large as such an element ordinarily is, not just as this one happens to be.
    pub loose: bool,
}

impl Expected {
    pub fn within(value: f64, tolerance: f64) -> Self {
        Self { value, tolerance, ..Self::default() }
    }

    pub fn divided_by(self, divisor: f64) -> Self {
        Self { value: self.value / divisor, tolerance: self.tolerance / divisor, ..self }
    }
}

/// The limits of a dtype.
#[derive(Clone, Copy, Debug)]
pub(super) struct Precision {
    pub dtype: DType,
    pub epsilon: f64,
    /// What one operation can lose near zero. Kernels in f32 and f64 may flush subnormals.
    pub underflow: f64,
    pub largest: f64,
}

impl Precision {
    pub fn of(dtype: DType) -> Self {
        let (underflow, largest) = match dtype {
            DType::F64 => (f64::MIN_POSITIVE, f64::MAX),
            DType::F32 => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            DType::Bf16 => (f32::MIN_POSITIVE.into(), half::bf16::MAX.into()),
            DType::F16 => (half::f16::MIN_POSITIVE_SUBNORMAL.into(), half::f16::MAX.into()),
        };
        // In f64 the reference rounds as much as the engine does.
        let epsilon = if dtype == DType::F64 { 2.0 * f64::EPSILON } else { dtype.epsilon() };
        Self { dtype, epsilon, underflow, largest }
    }

    /// Half the gap between values near `magnitude`, and a hair more for casts that go through f32.
    #[inline]
    pub fn storing_error(self, magnitude: f64) -> f64 {
        let power_of_two = f64::from_bits(magnitude.to_bits() & f64::INFINITY.to_bits());
        0.501 * self.epsilon * power_of_two + self.underflow
    }

    /// The error of a sum whose roundings all lean one way, as a share of its terms' size.
    pub fn drift(self, terms: usize) -> f64 {
        self.worst_case(terms).min(STALL)
    }

    fn worst_case(self, terms: usize) -> f64 {
        (terms as f64 + EXTRA_ROUNDINGS) * self.epsilon / 2.0
    }
}

/// What is known about the terms of a sum before they are read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Terms {
    /// Each sign is a coin toss, so rounding errors mostly cancel, in any order of adding.
    pub random_signs: bool,
    /// A power of two that divides every term, or 0.
    pub grain: f64,
}

/// A sum, with what decides how well it is conditioned.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sum {
    pub total: f64,
    pub magnitude: f64,
    pub squares: f64,
    pub count: usize,
}

impl Sum {
    #[inline]
    pub fn add(&mut self, term: f64) {
        self.total += term;
        self.magnitude += term.abs();
        self.squares += term * term;
        self.count += 1;
    }

    #[inline]
    pub fn expected(&self, terms: Terms, precision: Precision) -> Expected {
        let (count, epsilon) = (self.count as f64, precision.epsilon);
        let (rounding, underflows) = if self.magnitude * epsilon <= terms.grain {
            // Every partial sum is a value of the dtype, so adding loses nothing.
            (precision.worst_case(0) * self.magnitude, count)
        } else if terms.random_signs && self.squares.is_normal() {
            let steps = (epsilon * (count + EXTRA_ROUNDINGS).sqrt()).min(LONGEST_WALK);
            let walk = WALK * steps * (self.squares + self.total * self.total / 4.0).sqrt();
            (walk.min(precision.worst_case(self.count) * self.magnitude), count.min(3.0 * count.sqrt()))
        } else {
            (precision.drift(self.count) * self.magnitude, count)
        };
        Expected {
            peak: self.magnitude,
            loose: self.is_drowned_by(rounding),
            ..Expected::within(self.total, rounding + precision.underflow * underflows)
        }
    }

    /// Whether `error` is more than this sum, and more than its terms would give with random signs.
    #[inline]
    pub fn is_drowned_by(&self, error: f64) -> bool {
        error > self.total.abs() && error * error > self.squares
    }
}

impl FromIterator<f64> for Sum {
    fn from_iter<I: IntoIterator<Item = f64>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    }
}
