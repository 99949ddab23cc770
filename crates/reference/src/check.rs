//! From a question to its findings: one pass over the sample for each precision among the answers.

use std::collections::BTreeMap;

use tensormark_protocol::{Answer, Checked, Finding, Question};
use tensormark_suite::{Case, DType, Number, Op, WeightFormat, limits, shape_label};

use crate::accuracy::Errors;
use crate::formula::{Formula, Pieces, formula, independent_errors, unravel};
use crate::judge::Judge;
use crate::operand::{Operand, Rounding};
use crate::sample::Sample;
use crate::summary::tensor_stats;
use crate::tolerance::{Expected, Precision};

/// The positions of the answers that share their inputs, and within those, their tolerances.
type Groups = BTreeMap<Rounding, BTreeMap<(DType, Option<WeightFormat>), Vec<usize>>>;

/// Judges each answer against the f64 result of the inputs as its contender rounds them.
pub fn check(question: &Question) -> Checked {
    let Question { case, answers, .. } = question;
    if let Op::Quantize(config) = &case.op {
        return super::quantize::check(question, config);
    }
    let mut findings: Vec<_> = answers.iter().map(|answer| first_look(question, answer)).collect();
    let shaped: Vec<_> = (0..answers.len()).filter(|&at| findings[at].fault.is_none()).collect();
    let mut groups = Groups::new();
    for &at in &shaped {
        let contender = &answers[at].contender;
        let alike = groups.entry(Rounding::of(contender)).or_default();
        alike.entry((contender.compute, case.weights_of(contender))).or_default().push(at);
    }

    let pieces = Pieces::of(case);
    let input_len: u64 = case.inputs.iter().map(|input| input.stored_len() as u64).sum();
    let sample = if question.keep_outputs {
        Sample::Whole(pieces.count())
    } else {
        let answers: Vec<_> = shaped.iter().map(|&at| &answers[at]).collect();
        let passes = 1 + groups.values().map(BTreeMap::len).sum::<usize>();
        Sample::choose(&pieces, &answers, input_len, passes, question.seed)
    };
    let mut pass = Pass { question, pieces, sample };
    pass.judge(groups, &mut findings);

    let unrounded_inputs_fit = input_len * size_of::<f64>() as u64 <= 3 * limits::CASE_BYTES / 2;
    let wanted = question.keep_outputs || question.measure_accuracy;
    if wanted && !unrounded_inputs_fit {
        let note = "the inputs are too large to hold unrounded, so there are no accuracy figures";
        findings.iter_mut().for_each(|finding| finding.notes.push(note.into()));
    }
    let reference = if wanted && unrounded_inputs_fit { pass.measure(&shaped, &mut findings) } else { None };
    Checked { reference, findings }
}

/// All that needs no reference.
pub(super) fn first_look(question: &Question, answer: &Answer) -> Finding {
    let rounding = Rounding::of(&answer.contender);
    let overflow = question.case.inputs.iter().find_map(|input| rounding.overflow(input));
    let note = |dtype| format!("the inputs do not fit {dtype}, so the engine is given infinities");
    Finding {
        fault: shape_fault(&question.case, answer),
        notes: overflow.map(note).into_iter().collect(),
        tensor_stats: tensor_stats(&answer.output),
        output: question.keep_outputs.then(|| answer.output.values().map(Number).collect()),
        ..Finding::default()
    }
}

/// Libraries differ on keeping axes of size 1, and those change no element's place.
pub(super) fn shape_fault(case: &Case, answer: &Answer) -> Option<String> {
    let long_axes = |shape: &[usize]| shape.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>();
    let (output, right) = (&answer.output, shape_label(&case.output_shape));
    if long_axes(&output.shape) != long_axes(&case.output_shape) {
        return Some(format!("the output's shape is {} but should be {right}", shape_label(&output.shape)));
    }
    (output.len() != case.output_len())
        .then(|| format!("the output holds {} values, which do not fill its shape, {right}", output.len()))
}

struct Pass<'a> {
    question: &'a Question,
    pieces: Pieces,
    sample: Sample,
}

impl Pass<'_> {
    /// Holds one copy of the inputs at a time.
    fn judge(&mut self, groups: Groups, findings: &mut [Finding]) {
        let mut worst_pieces = Vec::new();
        let Question { case, seed, answers, .. } = self.question;
        for (rounding, alike) in groups {
            let inputs = Operand::all(case, *seed, rounding);
            for ((compute, weights), members) in alike {
                let mut judges: Vec<_> = members.iter().map(|&at| Judge::new(case, &answers[at])).collect();
                self.run(
                    formula(case, &inputs, Precision::of(compute), weights),
                    |element, expected, typical| {
                        judges.iter_mut().for_each(|judge| judge.see(element, expected, typical));
                    },
                );
                for (judge, at) in judges.into_iter().zip(members) {
                    worst_pieces.extend(judge.worst_element().map(|element| self.pieces.holding(element)));
                    judge.conclude(independent_errors(case, &inputs, weights), &mut findings[at]);
                }
            }
        }
        // Of the suspects, accuracy needs only those with the largest errors.
        self.sample.keep_suspects(&worst_pieces);
    }

    /// Fills in accuracy against the unrounded inputs. Gives their result if outputs are kept.
    fn measure(&self, shaped: &[usize], findings: &mut [Finding]) -> Option<Vec<Number>> {
        let Question { case, seed, answers, keep_outputs, measure_accuracy } = self.question;
        let inputs = Operand::all(case, *seed, Rounding::NONE);
        let mut reference = keep_outputs.then(|| vec![Number(0.0); case.output_len()]);
        let mut errors = vec![Errors::default(); shaped.len()];
        self.run(formula(case, &inputs, Precision::of(DType::F64), None), |element, exact, typical| {
            if let Some(reference) = &mut reference {
                reference[element] = Number(exact.value);
            }
            for (errors, &at) in errors.iter_mut().zip(shaped) {
                errors.add(exact.value, answers[at].output.get(element), typical);
            }
        });
        for (errors, &at) in errors.iter().zip(shaped) {
            findings[at].accuracy = errors.finish().filter(|_| *measure_accuracy);
        }
        reference
    }

    fn run(&self, mut formula: Formula, mut see: impl FnMut(usize, Expected, bool)) {
        let mut index = self.pieces.shape.clone();
        self.sample.for_each(|piece, typical| {
            unravel(piece, &self.pieces.shape, &mut index);
            let mut element = self.pieces.first_element(piece);
            formula(&index, &mut |expected| {
                see(element, expected, typical);
                element += self.pieces.stride;
            });
        });
    }
}
