//! Checks a `quantize` case against the definition of its scheme, at every element.

use crate::accuracy::accuracy;
use crate::check::first_look;
use crate::formula::unravel;
use tensormark_protocol::{CheckReply, CheckRequest, CheckResult, Output, WorstElement};
use tensormark_suite::quantization::{Groups, Parameters, input_values};
use tensormark_suite::{CodeRange, Contender, Number, QuantConfig, QuantScheme};

pub(super) fn check(request: &CheckRequest, config: &QuantConfig) -> CheckReply {
    let inputs = input_values(&request.case, request.seed);
    let groups = Groups::new(config, &request.case.output_shape);
    let parameters = Parameters::observe(config, &groups, &inputs);
    let reference = Reference { request, config, codes: config.codes(), inputs, groups, parameters };
    CheckReply {
        reference: request.keep_outputs.then(|| reference.exact_output()),
        results: request.outputs.iter().map(|output| reference.judge(output)).collect(),
    }
}

struct Reference<'a> {
    request: &'a CheckRequest,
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

    fn judge(&self, output: &Output) -> CheckResult {
        let mut result = first_look(self.request, output);
        let (Output { contender, tensor: output }, shape) = (output, &self.request.case.output_shape);
        if result.fault.is_some() {
            return result;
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
                result.worst_element = Some(WorstElement {
                    index: unravel(position, shape),
                    expected: expected.into(),
                    actual: actual.into(),
                    tolerance: tolerance.into(),
                });
            }
        }
        let is_fake = self.config.enable_fake_quant;
        result.checked_elements = output.len() as u64;
        result.fault =
            result.worst_element.as_ref().map(|WorstElement { index, expected, actual, .. }| {
                let (all, what) = (output.len(), if is_fake { "values" } else { "codes" });
                format!(
                    "{wrong} of {all} {what} are wrong; the worst, at {index:?}, is {} but should be {}",
                    actual.0, expected.0
                )
            });
        let restored = |actual, group| if is_fake { actual } else { meaning(actual, group) };
        let pairs = || elements().map(|(_, x, actual, group)| (x, restored(actual, group)));
        if self.request.measure_accuracy {
            result.accuracy = accuracy(pairs());
        }
        if result.fault.is_none() {
            result.unchecked = self.why_unchecked(pairs(), contender);
        }
        result
    }

    /// An output that keeps next to nothing of its input is one that a broken kernel could give too.
    /// `pairs` holds each input, and what its code stands for.
    fn why_unchecked(
        &self,
        pairs: impl Iterator<Item = (f64, f64)>,
        contender: &Contender,
    ) -> Option<String> {
        let finite = self.inputs.iter().filter(|x| x.is_finite());
        let unit = finite.fold(f64::MIN_POSITIVE, |peak, x| x.abs().max(peak));
        let (mut signal, mut noise, mut schemes_noise) = (0.0, 0.0, 0.0);
        for (position, (x, restored)) in pairs.enumerate().filter(|(_, (x, _))| x.is_finite()) {
            let group = &self.parameters[self.groups.of_element(position)];
            signal += (x / unit).powi(2);
            noise += ((restored - x) / unit).powi(2);
            schemes_noise += ((meaning(self.code(x, group), group) - x) / unit).powi(2);
        }
        let Contender { dtype, compute, .. } = *contender;
        let narrower = if compute.bytes() < dtype.bytes() { compute } else { dtype };
        // Binary codes lose half of the input's size by design, so there the dtype must add to that.
        let (cause, remedy) = if signal > 0.0 && schemes_noise >= signal {
            ("these settings keep nothing of this input".into(), "a smaller `eps`")
        } else if noise > signal / 4.0 && (noise >= signal || noise > 2.0 * schemes_noise) && signal > 0.0 {
            (format!("in {narrower} the codes keep little or nothing of this input"), "a wider dtype")
        } else {
            return None;
        };
        Some(format!(
            "{cause}, so a wrong answer could pass too; use inputs nearer to 1 in size, or {remedy}"
        ))
    }
}

fn meaning(code: f64, group: &Parameters) -> f64 {
    (code - group.zero_point) * group.scale
}
