//! The check passes right codes, and catches planted faults.

use tensormark_suite::quantization::input_values;
use tensormark_suite::support::unsupported_reason;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, QuantScheme};

use crate::{Run, plan, suite};

impl Run {
    fn fault_with(&self, change: impl Fn(usize, f64) -> f64) -> Option<String> {
        let values = self.output.values().enumerate().map(|(position, value)| change(position, value));
        self.finding_for(HostTensor::from_values(self.output.shape.clone(), DType::F64, values)).fault
    }
}

fn every_config() -> impl Iterator<Item = String> {
    let schemes = QuantScheme::ALL.iter().filter(|&&scheme| scheme != QuantScheme::MixedPrecision);
    schemes.flat_map(|scheme| {
        [false, true].map(|fake| format!("scheme = '{scheme}', enable_fake_quant = {fake}"))
    })
}

#[test]
fn right_codes_pass_in_every_dtype_and_through_every_bridge() {
    for config in every_config() {
        for dtype in DType::ALL {
            for compute in DType::ALL {
                let run = Run::on("[40, 9]", &config, &format!("dtype = '{dtype}', compute = '{compute}'"));
                let result = run.finding();
                assert_eq!((result.checked_elements, result.unchecked), (360, None), "{config}");
            }
        }
    }
}

#[test]
fn one_wrong_element_is_caught_and_named() {
    for config in every_config() {
        let run = Run::new("[40, 9]", &config);
        for error in [1.0, -1.0, 0.001, f64::NAN] {
            let fault = run.fault_with(|position, value| if position == 93 { value + error } else { value });
            let fault = fault.unwrap_or_else(|| panic!("{config} passed an error of {error}"));
            assert!(fault.starts_with("1 of 360") && fault.contains("[10, 3]"), "{fault}");
        }
    }
}

#[test]
fn codes_that_keep_nothing_of_the_input_are_unchecked() {
    for (scale, config) in [("1e-5", ""), ("1e6", "enable_fake_quant = true")] {
        let input = format!("{{ shape = [512], scale = {scale} }}");
        let why = |dtype| Run::on(&input, config, &format!("dtype = '{dtype}'")).finding().unchecked;
        assert!(why("f16").unwrap().contains("wider dtype"));
        assert_eq!(why("f32"), None);
    }
    assert_eq!(Run::new("{ shape = [8], fill = 'zeros' }", "").finding().unchecked, None);
}

#[test]
fn only_a_tie_may_go_either_way() {
    let run = Run::new("{ shape = [3], values = [127, 2.5, 2.501] }", "scheme = 'PerTensorSymmetric'");
    let passes = |codes: [f64; 3]| run.fault_with(|position, _| codes[position]).is_none();
    assert!(passes([127.0, 2.0, 3.0]) && passes([127.0, 3.0, 3.0]));
    assert!(!passes([127.0, 4.0, 3.0]) && !passes([127.0, 3.0, 2.0]) && !passes([127.0, 2.5, 3.0]));
}

#[test]
fn truncating_is_caught_even_in_half_precision() {
    for dtype in DType::ALL {
        let run = Run::on("[1000]", "scheme = 'PerTensorSymmetric'", &format!("dtype = '{dtype}'"));
        let inputs = input_values(&run.task.case, 0);
        assert!(run.fault_with(|position, _| (inputs[position] * 127.0).trunc()).is_some());
    }
}

#[test]
fn another_scheme_or_shape_is_caught() {
    let run = Run::new("[8, 8]", "scheme = 'PerChannelAffine'");
    assert!(run.finding_for(Run::new("[8, 8]", "").output).fault.is_some());
    assert!(run.finding_for(Run::new("[64]", "").output).fault.unwrap().contains("shape"));
}

#[test]
fn observers_see_the_view() {
    let view = "[{ transpose = [0, 1] }, { narrow = [0, 1, 2] }, { broadcast = [2, 2, 2] }]";
    let plan =
        plan(&suite(&format!("{{ shape = [2, 3], values = [1, 2, 3, 4, 5, 6], view = {view} }}"), "", ""));
    assert_eq!(input_values(&plan.cases[0], 0), [2.0, 5.0, 3.0, 6.0].repeat(2));
}

#[test]
fn codes_that_the_dtype_cannot_hold_are_unsupported() {
    let reason = |input, config, contender| {
        let plan = plan(&suite(input, config, contender));
        unsupported_reason(&plan.contenders[0], &plan.cases[0])
    };
    assert!(reason("[4]", "dtype = 'I16'", "dtype = 'f16'").unwrap().contains("I16"));
    assert!(reason("[4]", "dtype = 'I32'", "").unwrap().contains("I32"));
    assert!(reason("{ shape = [4], values = [nan] }", "", "").unwrap().contains("NaN"));
    assert_eq!(reason("[4]", "dtype = 'I16'", "dtype = 'f16', compute = 'f32'"), None);
    assert_eq!(reason("[4]", "dtype = 'U8'", "dtype = 'bf16'"), None);
}
