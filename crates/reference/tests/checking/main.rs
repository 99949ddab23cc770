//! The reference and its tolerance, against a second implementation of every operation.

mod false_alarms;
mod planted_faults;
mod quantized_weights;
mod right_values;
mod unchecked;

use tensormark_protocol::{CheckRequest, CheckResult, Output};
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

fn request(case: &Case, contender: &Contender, outputs: &[&[f64]]) -> CheckRequest {
    let dtype = case.output_dtype(contender.dtype);
    let answer = |values: &&[f64]| Output {
        contender: contender.clone(),
        tensor: HostTensor::from_values(case.output_shape.clone(), dtype, values.iter().copied()),
    };
    let outputs = outputs.iter().map(answer).collect();
    CheckRequest { case: case.clone(), seed: SEED, outputs, keep_outputs: false, measure_accuracy: false }
}

fn judge(case: &Case, contender: &Contender, output: &[f64]) -> CheckResult {
    tensormark_reference::check(&request(case, contender, &[output])).results.remove(0)
}
