//! One answer against the right one, element by element and as a whole.

use crate::formula::unravel;
use crate::operand::Rounding;
use crate::tolerance::{Expected, Precision};
use tensormark_protocol::{CheckResult, Output, WorstElement};
use tensormark_suite::{Case, DType};

/// Independent rounding errors use about a tenth of their tolerances, as a root mean square. An
/// answer whose errors use this share is wrong, even if no single element is.
const TYPICAL_USE_LIMIT: f64 = 0.2;
/// A check that would pass an answer that has lost this share of every element has shown nothing.
const TELLING_LOSS: f64 = 0.5;

pub(super) struct Judge<'a> {
    case: &'a Case,
    output: &'a Output,
    stored: Precision,
    /// The narrower in range of the compute and output dtypes.
    range: Precision,
    /// PyTorch keeps intermediate results in f32 or wider.
    largest_intermediate: f64,
    wrong: u64,
    too_large: u64,
    undetermined: u64,
    loose: u64,
    worst: Option<Worst>,
    finite: Finite,
}

#[derive(Clone, Copy)]
struct Worst {
    /// The share of its tolerance that the error takes.
    used: f64,
    element: usize,
    expected: Expected,
    tolerance: f64,
}

/// Sums over the elements that are finite in both answers.
#[derive(Default)]
struct Finite {
    count: usize,
    /// Of the squared shares of their tolerances that the errors use, and that zeros would use.
    used: f64,
    used_by_zeros: f64,
    magnitudes: f64,
    tolerances: f64,
    /// Whether [`TELLING_LOSS`] would make any one of them wrong.
    any_telling: bool,
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case, output: &'a Output) -> Self {
        let compute = Precision::of(output.contender.compute);
        let stored = Precision::of(case.output_dtype(output.contender.dtype));
        Self {
            case,
            output,
            stored,
            range: if compute.largest < stored.largest { compute } else { stored },
            largest_intermediate: compute.largest.max(f32::MAX.into()),
            wrong: 0,
            too_large: 0,
            undetermined: 0,
            loose: 0,
            worst: None,
            finite: Finite::default(),
        }
    }

    #[inline]
    pub fn see(&mut self, element: usize, expected: Expected) {
        let (value, actual) = (expected.value, self.output.tensor.get(element));
        let storing = self.stored.storing_error(value.abs() + expected.tolerance) + self.range.underflow;
        let tolerance = if value.is_finite() { expected.tolerance + storing } else { 0.0 };
        let error = (actual - value).abs();
        let overflows = expected.peak > self.largest_intermediate && value.is_finite();
        let used = if overflows || expected.undetermined {
            self.undetermined += 1;
            0.0
        } else if !value.is_finite() {
            all_or_nothing(actual == value || (actual.is_nan() && (value.is_nan() || expected.may_be_nan)))
        } else if value.abs() + tolerance > self.range.largest && self.overflowed(expected, actual) {
            self.too_large += 1;
            0.0
        } else if !actual.is_finite() {
            all_or_nothing(actual.is_nan() && expected.may_be_nan)
        } else {
            let (finite, per_tolerance) = (&mut self.finite, tolerance.recip());
            let beyond_storing =
                |error: f64| if error > storing { (error - storing) * per_tolerance } else { 0.0 };
            finite.count += 1;
            finite.used += beyond_storing(error).powi(2);
            finite.used_by_zeros += beyond_storing(value.abs()).powi(2);
            finite.magnitudes += value.abs();
            finite.tolerances += tolerance;
            finite.any_telling |= TELLING_LOSS * value.abs() > tolerance;
            self.loose += u64::from(expected.loose);
            error / tolerance
        };
        self.wrong += u64::from(used > 1.0);
        if self.worst.is_none_or(|worst| used > worst.used || (used == worst.used && element < worst.element))
        {
            self.worst = Some(Worst { used, element, expected, tolerance });
        }
    }

    /// Whether `actual` is what overflow makes of a value at or past the end of the range.
    fn overflowed(&self, expected: Expected, actual: f64) -> bool {
        let beyond = expected.value.abs() > self.range.largest;
        let at_the_end = actual.is_infinite() || (beyond && actual.abs() == self.range.largest);
        // Terms of both signs can overflow either way, or both ways into NaN.
        let mixed = expected.peak > expected.value.abs();
        (at_the_end && actual.signum() == expected.value.signum()) || (mixed && !actual.is_finite())
    }

    /// At most `independent` of the elements have rounding errors that owe nothing to each other.
    pub fn conclude(self, independent: usize, result: &mut CheckResult) {
        let all = self.case.output_len() as u64;
        result.checked_elements = all - self.undetermined;
        if self.too_large > 0 {
            let (dtype, count) = (self.range.dtype, self.too_large);
            result.notes.push(format!("the exact answer does not fit {dtype} in {count} of {all} elements"));
        }
        let Some(worst) = self.worst else { return };
        let index = unravel(worst.element, &self.case.output_shape);
        let actual = self.output.tensor.get(worst.element);

        let show = |value| show(value, self.stored.dtype);
        let mut element =
            format!("element {index:?} is {} but should be {}", show(actual), show(worst.expected.value));
        if worst.expected.value.is_finite() && actual.is_finite() {
            element += &format!(" ± {:.1e}", worst.tolerance);
        } else if worst.expected.value.is_finite() && worst.expected.peak > self.range.largest {
            element += &format!(" (which fits {}, although a step on the way may not)", self.range.dtype);
        }
        let typical_use = (self.finite.used / self.finite.count as f64).sqrt();
        // The fewer the elements, the nearer the limit comes to that of a single one.
        let samples = self.finite.count.min(independent) as f64;
        let limit = TYPICAL_USE_LIMIT + (1.0 - TYPICAL_USE_LIMIT) / samples.sqrt();
        if self.wrong > 0 {
            if self.wrong > 1 {
                element += &format!(", the worst of {} wrong elements in {all}", self.wrong);
            }
            result.fault = Some(element);
        } else if typical_use > limit {
            let times = typical_use / limit;
            result.fault = Some(format!(
                "the typical error is {times:.2} times what rounding can explain; at worst, {element}"
            ));
        } else {
            result.unchecked = self.why_unchecked(limit);
        }
        result.worst_element = Some(WorstElement {
            index,
            expected: worst.expected.value.into(),
            actual: actual.into(),
            tolerance: worst.tolerance.into(),
        });
    }

    /// Why finding no fault does not show that the answer is right.
    fn why_unchecked(&self, typical_use_limit: f64) -> Option<String> {
        let Self { undetermined, loose, ref finite, .. } = *self;
        let (all, compute) = (self.case.output_len(), self.output.contender.compute);
        let weights = self.case.weights_of(&self.output.contender);
        let format = weights.map_or(compute.name(), |weights| weights.name());
        let or_wider = match weights {
            Some(_) => ", or a format with more bits",
            None if compute == DType::F64 && self.stored.dtype == DType::F64 => "",
            None => ", or a wider dtype",
        };
        if undetermined > 0 {
            return Some(format!(
                "{undetermined} of {all} elements cannot be computed in {format}, so they could not be judged; \
                 use finite inputs nearer to 1 in size{or_wider}"
            ));
        }

        let rounding = Rounding::of(&self.output.contender);
        let is_lost = |input| rounding.erases(input) || rounding.overflow(input).is_some();
        if finite.magnitudes == 0.0 && (self.too_large > 0 || self.case.inputs.iter().any(is_lost)) {
            return Some(format!(
                "nothing but zeros, infinities or NaN is left of the answer in {}, so a wrong one would pass too; \
                 use inputs nearer to 1 in size{or_wider}",
                self.range.dtype
            ));
        }

        // Quantized weights are meant to lose much, so there it is enough that zeros would fail.
        let loss = if weights.is_some() { 1.0 } else { TELLING_LOSS };
        let tells_together = loss * (finite.used_by_zeros / finite.count as f64).sqrt() > typical_use_limit;
        let tells_singly = finite.any_telling && finite.tolerances < finite.magnitudes;
        let place = if loose > 0 {
            format!(" in {loose} of {all} elements")
        } else if finite.magnitudes > 0.0 && !tells_together && !tells_singly {
            String::new()
        } else {
            return None;
        };
        Some(format!(
            "rounding in {format} can be about as large as the answer{place}, so a wrong one would pass too; \
             use shorter sums, inputs nearer to 1 in size that cancel less{or_wider}"
        ))
    }
}

fn all_or_nothing(right: bool) -> f64 {
    if right { 0.0 } else { f64::INFINITY }
}

/// With no more digits than can matter in `dtype`.
fn show(value: f64, dtype: DType) -> String {
    let short = dtype != DType::F64 && (value as f32).is_normal();
    let text = if short { format!("{:?}", value as f32) } else { format!("{value:?}") };
    text.strip_suffix(".0").unwrap_or(&text).into()
}
