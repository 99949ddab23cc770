//! The reference and its tolerance, against a second implementation of every operation.

mod false_alarms;
mod planted_faults;
mod quantized_weights;
mod right_values;

use tensormark_protocol::{Answer, Finding, Question};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Case, CaseSpec, Contender, ContenderSpec, DType, Format};

const SEED: u64 = 7;

/// From the keys of one `[[cases]]` table, with `;` for a line break.
fn case(keys: &str) -> Case {
    let spec: CaseSpec = Format::Toml.read(&keys.replace("; ", "\n")).unwrap();
    spec.resolve().unwrap().remove(0)
}

fn contender(dtype: DType) -> Contender {
    ContenderSpec { dtype: Some(dtype), ..ContenderSpec::default() }.resolve().unwrap()
}

fn question(case: &Case, contender: &Contender, outputs: &[&[f64]]) -> Question {
    let dtype = case.output_dtype(contender.dtype);
    let answer = |values: &&[f64]| Answer {
        contender: contender.clone(),
        output: HostTensor::from_values(case.output_shape.clone(), dtype, values.iter().copied()),
    };
    let answers = outputs.iter().map(answer).collect();
    Question { case: case.clone(), seed: SEED, answers, keep_outputs: false, measure_accuracy: false }
}

/// Judges one answer alone, so that no other answer points the check to a fault.
fn judge(case: &Case, contender: &Contender, output: &[f64]) -> Finding {
    tensormark_reference::check(&question(case, contender, &[output])).findings.remove(0)
}
