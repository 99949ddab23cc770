//! `quantize` cases on the real engines.

use tensormark_suite::{Case, DType, Engine, QuantScheme};

use crate::{assert_faults, case, contender, in_every_dtype, on_every_engine, run};

fn quantize(input: &str, config: &str) -> Case {
    case(&format!(
        "{{ name = \"{input}, {config}\", op = 'quantize', inputs = [{input}], config = {{ {config} }} }}"
    ))
}

fn every_scheme(input: &str) -> Vec<Case> {
    let schemes = QuantScheme::ALL.iter().filter(|&&scheme| scheme != QuantScheme::MixedPrecision);
    let configs = schemes.flat_map(|scheme| {
        [false, true].map(|fake| format!("scheme = '{scheme}', enable_fake_quant = {fake}"))
    });
    let others = [
        "dtype = 'U8'",
        "dtype = 'U8', scheme = 'PerChannelSymmetric', ch_axis = 1",
        "dtype = 'I16'",
        "dtype = 'I32', eps = 1e-12",
        "scheme = 'GroupWise', ch_axis = 1, group_size = 4, observer_type = 'Histogram'",
    ];
    configs.chain(others.map(String::from)).map(|config| quantize(input, &config)).collect()
}

#[test]
fn every_scheme_is_right_in_every_dtype() {
    for input in [
        "[40, 37]",
        "{ shape = [3, 5, 7], scale = 0.5, offset = 10.5 }",
        "{ shape = [4, 9], scale = 1e-4 }",
        "{ shape = [4, 9], values = [127, 2.5, -0.5, 0, -0.0, inf, -inf] }",
        "{ shape = [4, 9], fill = 'zeros' }",
    ] {
        assert_faults(&in_every_dtype(), &every_scheme(input), &[]);
    }
}

#[test]
fn every_scheme_reads_views() {
    for view in ["{ transpose = [0, 2] }", "{ narrow = [2, 1, 5] }", "{ broadcast = [2, 6, 3, 7] }"] {
        let cases = every_scheme(&format!("{{ shape = [6, 1, 7], view = [{view}] }}"));
        assert_faults(&in_every_dtype(), &cases, &[]);
    }
}

#[test]
fn every_scheme_is_right_through_a_bridge() {
    let pairs = [
        (DType::F16, DType::F32),
        (DType::F32, DType::Bf16),
        (DType::F64, DType::F16),
        (DType::F32, DType::F64),
    ];
    let contenders = pairs.map(|(dtype, compute)| on_every_engine(dtype, compute, None));
    assert_faults(contenders.as_flattened(), &every_scheme("[40, 37]"), &[]);
}

#[test]
fn signed_codes_take_two_bytes_in_candle() {
    for (engine, dtype, code_bytes) in [
        (Engine::BurnNdarray, "I8", 1),
        (Engine::BurnFlex, "I8", 1),
        (Engine::Candle, "U8", 1),
        (Engine::Candle, "I8", 2),
    ] {
        let case = quantize("[100]", &format!("dtype = '{dtype}'"));
        let (_, loaded) = run(&contender(engine, DType::F32, DType::F32, None), &case).unwrap();
        assert_eq!((loaded.stored_bytes, loaded.notes.is_empty()), (100 * code_bytes + 8, code_bytes == 1));
    }
}
