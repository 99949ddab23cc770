//! Operations on one element at a time.

use std::f64::consts::FRAC_1_SQRT_2;

use super::ElementFormula;
use super::reduce::max_or_nan;
use super::rows::STEPS;
use crate::operand::Operand;
use crate::tolerance::{Expected, Precision};
use tensormark_suite::Op;

pub(super) fn pointwise(op: &Op, inputs: &[Operand], precision: Precision) -> impl ElementFormula {
    move |index: &[usize]| {
        let x = inputs[0].at(index);
        let other = || inputs[1].at(index);
        // A gate lies between 0 and 1, and is known to a few epsilons of 1, not of itself.
        let gated = |gate: f64| (x * gate, STEPS * x.abs());
        let (value, epsilons) = match op {
            Op::Add => (x + other(), (x + other()).abs()),
            Op::Mul => (x * other(), (x * other()).abs()),
            Op::Relu => (max_or_nan(0.0, x), x.max(0.0)),
            Op::Gelu => gated(libm::erfc(-x * FRAC_1_SQRT_2) / 2.0),
            Op::Silu => gated(1.0 / (1.0 + (-x).exp())),
            // A cast only stores.
            Op::Cast { .. } => (x, 0.0),
            _ => unreachable!("{op:?} has no pointwise formula"),
        };
        Expected::within(value, epsilons * precision.epsilon)
    }
}
