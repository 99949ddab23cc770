//! Checks a `quantize` case against the definition of its scheme, at every element.

use tensormark_protocol::{Answer, Checked, Finding, Question, WorstElement};
use tensormark_suite::quantization::{Groups, Parameters, input_values};
use tensormark_suite::{CodeRange, Contender, Number, QuantConfig, QuantScheme};

use crate::accuracy::accuracy;
use crate::check::first_look;
use crate::formula::unravel;

pub(super) fn check(question: &Question, config: &QuantConfig) -> Checked {
    let inputs = input_values(&question.case, question.seed);
    let groups = Groups::new(config, &question.case.output_shape);
    let parameters = Parameters::observe(config, &groups, &inputs);
    let reference = Reference { question, config, codes: config.codes(), inputs, groups, parameters };
    Checked {
        reference: question.keep_outputs.then(|| reference.exact_output()),
        findings: question.answers.iter().map(|answer| reference.finding(answer)).collect(),
    }
}

struct Reference<'a> {
    question: &'a Question,
    config: &'a QuantConfig,
    codes: CodeRange,
    inputs: Vec<f64>,
    groups: Groups,
    parameters: Vec<Parameters>,
}

impl Reference<'_> {
    fn code(&self, x: f64, group: &Parameters) -> f64 {
        let sign = if x >= 0.0 { 1.0 } else { -1.0 };
        match self.config.scheme {
            QuantScheme::Binary => sign,
            QuantScheme::Ternary if x.abs() > group.step / 2.0 => sign,
            QuantScheme::Ternary => 0.0,
            _ => ((x / group.scale).round() + group.zero_point)
                .clamp(self.codes.min as f64, self.codes.max as f64),
        }
    }

    fn exact_output(&self) -> Vec<Number> {
        let output = |(position, &x): (usize, &f64)| {
            let group = &self.parameters[self.groups.of_element(position)];
            let code = self.code(x, group);
            Number(if self.config.enable_fake_quant { meaning(code, group) } else { code })
        };
        self.inputs.iter().enumerate().map(output).collect()
    }

    /// The right output that is nearest to `actual`, and how far from it rounding may land.
    fn allowed(&self, x: f64, actual: f64, group: &Parameters, contender: &Contender) -> (f64, f64) {
        let (dtype, compute) = (contender.dtype, contender.compute);
        let x = compute.round(dtype.round(x));
        // A reciprocal and a product round once each, a bridge's cast may round twice, and so do we.
        let tie = compute.epsilon() * if contender.is_bridged() { 2.0 } else { 1.0 } + 2.0 * f64::EPSILON;
        let (inner, outer) = (self.code(x * (1.0 - tie), group), self.code(x * (1.0 + tie), group));
        let nearest = |code: f64| code.round().max(inner.min(outer)).min(inner.max(outer));
        if !self.config.enable_fake_quant {
            return (nearest(actual), 0.0);
        }
        let product = meaning(nearest(actual / group.scale + group.zero_point), group);
        let expected = dtype.round(compute.round(product));
        let rounding = expected.abs() * dtype.epsilon().max(compute.epsilon());
        (expected, if rounding.is_finite() { rounding } else { 0.0 })
    }

    fn finding(&self, answer: &Answer) -> Finding {
        let (Answer { contender, output }, shape) = (answer, &self.question.case.output_shape);
        let mut finding = first_look(self.question, answer);
        if finding.fault.is_some() {
            return finding;
        }

        let held: Vec<_> = self.parameters.iter().map(|group| group.held_in(contender.compute)).collect();
        let elements = || {
            let pairs = self.inputs.iter().zip(output.values()).enumerate();
            pairs.map(|(position, (&x, actual))| {
                (position, x, actual, &held[self.groups.of_element(position)])
            })
        };
        let (mut wrong, mut largest_miss) = (0_u64, 0.0);
        for (position, x, actual, group) in elements() {
            let (expected, tolerance) = self.allowed(x, actual, group, contender);
            let miss = if actual.is_nan() { f64::INFINITY } else { (actual - expected).abs() - tolerance };
            wrong += u64::from(miss > 0.0);
            if miss > largest_miss {
                largest_miss = miss;
                let mut index = shape.clone();
                unravel(position, shape, &mut index);
                finding.worst_element = Some(WorstElement {
                    index,
                    expected: expected.into(),
                    actual: actual.into(),
                    tolerance: tolerance.into(),
                });
            }
        }
        let is_fake = self.config.enable_fake_quant;
        finding.checked_elements = output.len() as u64;
        finding.fault =
            finding.worst_element.as_ref().map(|WorstElement { index, expected, actual, .. }| {
                let (all, what) = (output.len(), if is_fake { "values" } else { "codes" });
                format!(
                    "{wrong} of {all} {what} are wrong; the worst, at {index:?}, is {} but should be {}",
                    actual.0, expected.0
                )
            });
        if self.question.measure_accuracy {
            let restored = |actual, group| if is_fake { actual } else { meaning(actual, group) };
            finding.accuracy = accuracy(elements().map(|(_, x, actual, group)| (x, restored(actual, group))));
        }
        finding
    }
}

fn meaning(code: f64, group: &Parameters) -> f64 {
    (code - group.zero_point) * group.scale
}
