//! The codes that no engine can make.

use crate::{Case, Contender, Op};

/// Why this contender cannot make these codes, if it cannot.
pub(super) fn unsupported_reason(contender: &Contender, case: &Case) -> Option<String> {
    let Op::Quantize(config) = &case.op else { return None };
    let (compute, codes, input) = (contender.compute, config.codes(), &case.inputs[0]);
    let whole_numbers = 2.0 / compute.epsilon();
    if codes.steps().max(codes.max).max(-codes.min) as f64 > whole_numbers {
        return Some(format!(
            "{compute} holds whole numbers only up to {whole_numbers}, too few for the {} codes {codes}; \
             set `compute` to a wider dtype",
            config.dtype
        ));
    }
    let has_nan = input.values.iter().any(|value| (value.0 * input.scale).is_nan());
    has_nan.then(|| "the input holds a NaN, which has no code".into())
}
