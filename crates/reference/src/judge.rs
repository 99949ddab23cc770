//! One answer against the right one, element by element and as a whole.

use tensormark_protocol::{Answer, Finding, WorstElement};
use tensormark_suite::{Case, DType};

use crate::formula::unravel;
use crate::tolerance::{Expected, Precision};

/// Independent rounding errors use about a tenth of their tolerances, as a root mean square. An
/// answer whose errors use this share is wrong, even if no single element is.
const TYPICAL_USE_LIMIT: f64 = 0.2;

pub(super) struct Judge<'a> {
    case: &'a Case,
    answer: &'a Answer,
    stored: Precision,
    /// The narrower in range of the compute and output dtypes.
    range: Precision,
    /// PyTorch keeps intermediate results in f32 or wider.
    largest_intermediate: f64,
    checked: u64,
    wrong: u64,
    too_large: u64,
    undetermined: u64,
    worst: Option<Worst>,
    typical: Typical,
}

#[derive(Clone, Copy)]
struct Worst {
    /// The share of its tolerance that the error takes.
    used: f64,
    element: usize,
    expected: Expected,
    tolerance: f64,
}

/// Sums of squares over the finite elements of the random sample.
#[derive(Default)]
struct Typical {
    count: usize,
    used: f64,
    values: f64,
    tolerances: f64,
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case, answer: &'a Answer) -> Self {
        let compute = Precision::of(answer.contender.compute);
        let stored = Precision::of(case.output_dtype(answer.contender.dtype));
        Self {
            case,
            answer,
            stored,
            range: if compute.largest < stored.largest { compute } else { stored },
            largest_intermediate: compute.largest.max(f32::MAX.into()),
            checked: 0,
            wrong: 0,
            too_large: 0,
            undetermined: 0,
            worst: None,
            typical: Typical::default(),
        }
    }

    /// An element that is `typical` was picked without regard to what it holds.
    #[inline]
    pub fn see(&mut self, element: usize, expected: Expected, typical: bool) {
        let (value, actual) = (expected.value, self.answer.output.get(element));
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
            if typical {
                self.typical.count += 1;
                self.typical.used += ((error - storing).max(0.0) / tolerance).powi(2);
                self.typical.values += value * value;
                self.typical.tolerances += expected.tolerance * expected.tolerance;
            }
            error / tolerance
        };
        self.checked += 1;
        self.wrong += u64::from(used > 1.0);
        if self.worst.is_none_or(|worst| used > worst.used) {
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

    pub fn worst_element(&self) -> Option<usize> {
        self.worst.map(|worst| worst.element)
    }

    /// At most `independent` of the elements have rounding errors that owe nothing to each other.
    pub fn conclude(self, independent: usize, finding: &mut Finding) {
        finding.checked_elements = self.checked;
        finding.notes.extend(self.notes());
        let Some(worst) = self.worst else { return };
        let mut index = self.case.output_shape.clone();
        unravel(worst.element, &self.case.output_shape, &mut index);
        let actual = self.answer.output.get(worst.element);

        let show = |value| show(value, self.stored.dtype);
        let mut element =
            format!("element {index:?} is {} but should be {}", show(actual), show(worst.expected.value));
        if worst.expected.value.is_finite() && actual.is_finite() {
            element += &format!(" ± {:.1e}", worst.tolerance);
        } else if worst.expected.value.is_finite() && worst.expected.peak > self.range.largest {
            element += &format!(" (which fits {}, although a step on the way may not)", self.range.dtype);
        }
        let typical_use = (self.typical.used / self.typical.count as f64).sqrt();
        // The fewer the samples, the nearer the limit comes to that of a single element.
        let samples = self.typical.count.min(independent) as f64;
        let limit = TYPICAL_USE_LIMIT + (1.0 - TYPICAL_USE_LIMIT) / samples.sqrt();
        if self.wrong > 0 {
            if self.wrong > 1 {
                element +=
                    &format!(", the worst of {} wrong elements in {} checked", self.wrong, self.checked);
            }
            finding.fault = Some(element);
        } else if typical_use > limit {
            let times = typical_use / limit;
            finding.fault = Some(format!(
                "the typical error is {times:.2} times what rounding can explain; at worst, {element}"
            ));
        }
        finding.worst_element = Some(WorstElement {
            index,
            expected: worst.expected.value.into(),
            actual: actual.into(),
            tolerance: worst.tolerance.into(),
        });
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let Self { checked, too_large, undetermined, .. } = *self;
        let weights = self.case.weights_of(&self.answer.contender);
        let format = weights.map_or(self.answer.contender.compute.name(), |weights| weights.name());
        // Where the typical error is judged too, it is this share of the tolerance that counts.
        let blind = self.typical.tolerances * TYPICAL_USE_LIMIT.powi(2) > self.typical.values;
        let notes = [
            (too_large > 0).then(|| {
                let dtype = self.range.dtype;
                format!("the exact answer does not fit {dtype} in {too_large} of {checked} checked elements")
            }),
            (undetermined > 0).then(|| {
                format!(
                    "{undetermined} of {checked} elements cannot be computed in {format}, and were not judged"
                )
            }),
            (blind && self.typical.values > 0.0).then(|| {
                format!("rounding in {format} can be as large as this answer, so the check says little")
            }),
        ];
        notes.into_iter().flatten()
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
