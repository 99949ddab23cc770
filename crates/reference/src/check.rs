//! From a request to its results: one pass over the whole output for each precision among the answers.

use std::collections::BTreeMap;

use tensormark_protocol::{CheckReply, CheckRequest, CheckResult, Output};
use tensormark_suite::{Case, DType, Number, Op, WeightFormat, limits, shape_label};

use crate::accuracy::Errors;
use crate::formula::{Arithmetic, evaluate, independent_errors};
use crate::judge::Judge;
use crate::operand::{Operand, Rounding};
use crate::summary::tensor_stats;

/// The positions of the outputs that share their inputs, and within those, their tolerances.
type Groups = BTreeMap<Rounding, BTreeMap<(DType, Option<WeightFormat>), Vec<usize>>>;

/// Judges every element of each output against the f64 result of the inputs as its contender rounds them.
pub fn check(request: &CheckRequest) -> CheckReply {
    let CheckRequest { case, outputs, .. } = request;
    if let Op::Quantize(config) = &case.op {
        return crate::quantize::check(request, config);
    }
    let mut results: Vec<_> = outputs.iter().map(|output| first_look(request, output)).collect();
    let shaped: Vec<_> = (0..outputs.len()).filter(|&at| results[at].fault.is_none()).collect();
    judge(request, &shaped, &mut results);

    let input_len: u64 = case.inputs.iter().map(|input| input.stored_len() as u64).sum();
    let unrounded_inputs_fit = input_len * size_of::<f64>() as u64 <= 3 * limits::CASE_BYTES / 2;
    let wanted = request.keep_outputs || (request.measure_accuracy && !shaped.is_empty());
    if wanted && !unrounded_inputs_fit {
        let note = "the inputs are too large to hold unrounded, so there are no accuracy figures";
        results.iter_mut().for_each(|result| result.notes.push(note.into()));
    }
    let reference =
        if wanted && unrounded_inputs_fit { measure(request, &shaped, &mut results) } else { None };
    CheckReply { reference, results }
}

/// All that needs no reference.
pub(super) fn first_look(request: &CheckRequest, output: &Output) -> CheckResult {
    let rounding = Rounding::of(&output.contender);
    let overflow = request.case.inputs.iter().find_map(|input| rounding.overflow(input));
    let note = |dtype| format!("the inputs do not fit {dtype}, so the engine is given infinities");
    CheckResult {
        fault: shape_fault(&request.case, output),
        notes: overflow.map(note).into_iter().collect(),
        tensor_stats: tensor_stats(&output.tensor),
        output: request.keep_outputs.then(|| output.tensor.values().map(Number).collect()),
        ..CheckResult::default()
    }
}

/// Libraries differ on keeping axes of size 1, and those change no element's place.
fn shape_fault(case: &Case, output: &Output) -> Option<String> {
    let long_axes = |shape: &[usize]| shape.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
    let (output, right) = (&output.tensor, shape_label(&case.output_shape));
    if long_axes(&output.shape) != long_axes(&case.output_shape) {
        return Some(format!("the output's shape is {} but should be {right}", shape_label(&output.shape)));
    }
    (output.len() != case.output_len())
        .then(|| format!("the output holds {} values, which do not fill its shape, {right}", output.len()))
}

/// Holds one copy of the inputs at a time, and none of the right answer.
fn judge(request: &CheckRequest, shaped: &[usize], results: &mut [CheckResult]) {
    let CheckRequest { case, seed, outputs, .. } = request;
    let mut groups = Groups::new();
    for &at in shaped {
        let contender = &outputs[at].contender;
        let alike = groups.entry(Rounding::of(contender)).or_default();
        alike.entry((contender.compute, case.weights_of(contender))).or_default().push(at);
    }
    for (rounding, alike) in groups {
        let inputs = Operand::all(case, *seed, rounding);
        for ((compute, weights), members) in alike {
            let mut judges: Vec<_> = members.iter().map(|&at| Judge::new(case, &outputs[at])).collect();
            evaluate(case, &inputs, Arithmetic::of(compute, weights), &mut |element, expected| {
                judges.iter_mut().for_each(|judge| judge.see(element, expected));
            });
            for (judge, at) in judges.into_iter().zip(members) {
                judge.conclude(independent_errors(case, &inputs, weights), &mut results[at]);
            }
        }
    }
}

/// Fills in accuracy against the unrounded inputs. Gives their result if outputs are kept.
fn measure(request: &CheckRequest, shaped: &[usize], results: &mut [CheckResult]) -> Option<Vec<Number>> {
    let CheckRequest { case, seed, outputs, keep_outputs, measure_accuracy } = request;
    let inputs = Operand::all(case, *seed, Rounding::NONE);
    let mut reference = keep_outputs.then(|| vec![Number(0.0); case.output_len()]);
    let mut errors = vec![Errors::default(); shaped.len()];
    evaluate(case, &inputs, Arithmetic::values_only(), &mut |element, exact| {
        if let Some(reference) = &mut reference {
            reference[element] = Number(exact.value);
        }
        for (errors, &at) in errors.iter_mut().zip(shaped) {
            errors.add(exact.value, outputs[at].tensor.get(element));
        }
    });
    for (errors, &at) in errors.iter().zip(shaped) {
        results[at].accuracy = errors.finish().filter(|_| *measure_accuracy);
    }
    reference
}
