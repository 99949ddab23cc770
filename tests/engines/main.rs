//! Every engine against the reference, on the very modules that the site ships. Needs `dist/`.

mod composed;
mod optimizers;
mod quantize;
#[path = "../e2e/support/mod.rs"]
mod support;
mod workers;

use std::collections::BTreeSet;

use tensormark_protocol::{CheckRequest, Output};
use tensormark_suite::support::unsupported_reason;
use tensormark_suite::{
    Case, Contender, ContenderSpec, DType, Engine, Format, OpKind, Plan, Suite, WeightFormat,
};

use crate::workers::{check, run};

const OPERATIONS: &str = include_str!("operations.toml");
const VIEWS: &str = include_str!("views.toml");
const WEIGHTS: &str = include_str!("weights.toml");
const FAULTS_F32: &str = include_str!("../../presets/known-faults-f32.toml");
const FAULTS_F16: &str = include_str!("../../presets/known-faults-f16.toml");
const SEED: u64 = 7;

fn plan(suite: &str) -> Plan {
    Suite::parse(suite, Format::Toml).unwrap().plan().unwrap()
}

fn case(table: &str) -> Case {
    plan(&format!("cases = [{table}]")).cases.remove(0)
}

fn contender(engine: Engine, dtype: DType, compute: DType, weights: Option<WeightFormat>) -> Contender {
    ContenderSpec { dtype: Some(dtype), compute: Some(compute), weights, ..engine.into() }.resolve().unwrap()
}

fn on_every_engine(dtype: DType, compute: DType, weights: Option<WeightFormat>) -> [Contender; 3] {
    Engine::BUILT_IN.map(|engine| contender(engine, dtype, compute, weights))
}

fn in_every_dtype() -> Vec<Contender> {
    DType::ALL.iter().flat_map(|&dtype| on_every_engine(dtype, dtype, None)).collect()
}

/// Runs every supported pair, and asserts that the wrong ones are exactly these `contender: case`.
fn assert_faults(contenders: &[Contender], cases: &[Case], expected: &[&str]) {
    let (mut wrong, mut details) = (BTreeSet::new(), String::new());
    for case in cases {
        let mut answers = Vec::new();
        for contender in contenders.iter().filter(|contender| unsupported_reason(contender, case).is_none()) {
            let result = run(contender, case);
            let (output, _) = result.unwrap_or_else(|why| panic!("{}: {}: {why}", contender.name, case.name));
            answers.push(Output { contender: contender.clone(), tensor: output });
        }
        assert!(!answers.is_empty(), "no contender supports {}", case.name);
        let request = CheckRequest {
            case: case.clone(),
            seed: SEED,
            outputs: answers,
            keep_outputs: false,
            measure_accuracy: false,
        };
        for (answer, finding) in request.outputs.iter().zip(check(&request).results) {
            if let Some(fault) = finding.fault {
                let pair = format!("{}: {}", answer.contender.name, case.name);
                details += &format!("\n{pair}: {fault}");
                wrong.insert(pair);
            }
        }
    }
    assert!(
        wrong.iter().eq(BTreeSet::from_iter(expected).into_iter()),
        "expected {expected:?}, got{details}"
    );
}

#[test]
fn every_operation_is_right_in_every_dtype() {
    let cases = plan(OPERATIONS).cases;
    for kind in OpKind::ALL {
        assert!(
            cases.iter().any(|case| case.kind == *kind) || *kind == OpKind::Quantize,
            "no case for {kind}"
        );
    }
    // burn's default sigmoid, which burn-ndarray keeps, computes in f32 whatever the dtype.
    assert_faults(&in_every_dtype(), &cases, &["burn-ndarray f64: silu 3×19"]);
}

#[test]
fn views_are_read_rightly() {
    assert_faults(&in_every_dtype(), &plan(VIEWS).cases, &[]);
}

#[test]
fn a_bridge_is_right_in_both_directions() {
    let pairs = [
        (DType::F16, DType::F32),
        (DType::F32, DType::Bf16),
        (DType::F32, DType::F64),
        (DType::F64, DType::F32),
    ];
    let contenders = pairs.map(|(dtype, compute)| on_every_engine(dtype, compute, None));
    let cases = [plan(OPERATIONS).cases, plan(VIEWS).cases].concat();
    // The same sigmoid as above.
    assert_faults(contenders.as_flattened(), &cases, &["burn-ndarray f32 via f64: silu 3×19"]);
}

#[test]
fn a_bridge_really_passes_through_its_compute_dtype() {
    let case = case("{ op = 'relu', inputs = [{ shape = [1], values = [0.1] }] }");
    for contender in on_every_engine(DType::F64, DType::F32, None) {
        let (output, _) = run(&contender, &case).unwrap();
        assert_eq!((output.dtype, output.get(0)), (DType::F64, f64::from(0.1_f32)), "{}", contender.name);
    }
}

#[test]
fn every_weights_format_is_right() {
    let cases = plan(WEIGHTS).cases;
    let mut contenders = Vec::new();
    for &format in WeightFormat::ALL {
        let engines = on_every_engine(DType::F32, DType::F32, Some(format));
        assert!(
            engines.iter().any(|contender| unsupported_reason(contender, &cases[0]).is_none()),
            "nobody has {format}"
        );
        contenders.extend(engines);
    }
    for format in [WeightFormat::Q8_0, WeightFormat::Q8SBlock32] {
        for dtype in [DType::F64, DType::F16, DType::Bf16] {
            contenders.extend(on_every_engine(dtype, dtype, Some(format)));
            contenders.extend(on_every_engine(dtype, DType::F32, Some(format)));
        }
    }
    assert_faults(&contenders, &cases, &[]);
}

#[test]
fn blocks_run_along_k() {
    // One scale per column holds both columns; a scale shared between them would zero the second.
    let case = case(
        "{ op = 'matmul', inputs = [{ shape = [1, 32], fill = 'ones' }, { shape = [32, 32], values = [1000, 1] }] }",
    );
    let formats = [WeightFormat::Q8SBlock32, WeightFormat::Q8SBlock32, WeightFormat::Q8_0];
    for (engine, format) in Engine::BUILT_IN.into_iter().zip(formats) {
        let (output, _) = run(&contender(engine, DType::F32, DType::F32, Some(format)), &case).unwrap();
        assert!((output.get(1) - 32.0).abs() < 0.1, "{engine} gave {}", output.get(1));
    }
}

#[test]
fn stored_bytes_are_what_is_held() {
    let case = case("{ op = 'matmul', inputs = [[1, 64], [64, 8]] }");
    let (x, weights, blocks) = (64, 64 * 8, 16);
    let rows = [
        (Engine::Candle, DType::F16, None, 2 * (x + weights), false),
        (Engine::Candle, DType::F32, Some(WeightFormat::Q4_0), 4 * x + weights / 2 + 2 * blocks, false),
        (Engine::BurnFlex, DType::F32, Some(WeightFormat::Q4SBlock32), 4 * x + weights + 4 * blocks, true),
        (Engine::BurnNdarray, DType::F32, Some(WeightFormat::Q8S), 4 * x + weights + 4, true),
        (Engine::BurnNdarray, DType::F32, Some(WeightFormat::Q2S), 4 * x + weights + 4, false),
    ];
    for (engine, dtype, format, bytes, dequantizes) in rows {
        let contender = contender(engine, dtype, dtype, format);
        let (_, loaded) = run(&contender, &case).unwrap();
        let says_so = loaded.notes.iter().any(|note| note.contains("dequantizes"));
        assert_eq!((loaded.stored_bytes, says_so), (bytes, dequantizes), "{}", contender.name);
    }
}

#[test]
fn only_burn_ndarray_copies_a_broadcast() {
    let case = case("{ op = 'relu', inputs = [{ shape = [4], view = [{ broadcast = [10, 4] }] }] }");
    for (contender, expected) in
        on_every_engine(DType::F32, DType::F32, None).iter().zip([(160, 1), (16, 0), (16, 0)])
    {
        let (_, loaded) = run(contender, &case).unwrap();
        assert_eq!((loaded.stored_bytes, loaded.notes.len()), expected, "{}", contender.name);
    }
}

/// The table repeats candle's rules about dtypes, so hold it to the library.
#[test]
fn candle_refuses_the_products_that_are_said_to_be_unsupported() {
    let cases = [plan(OPERATIONS).cases, plan(VIEWS).cases, plan(WEIGHTS).cases].concat();
    let mut refused = 0;
    for dtype in [DType::F32, DType::F64] {
        let candle = contender(Engine::Candle, dtype, dtype, Some(WeightFormat::Q8_0));
        for case in cases.iter().filter(|case| matches!(case.kind, OpKind::Matmul | OpKind::Linear)) {
            let (reason, error) = (unsupported_reason(&candle, case), run(&candle, case).err());
            assert_eq!(
                reason.is_some(),
                error.is_some(),
                "{}: {}: {reason:?}, {error:?}",
                candle.name,
                case.name
            );
            refused += usize::from(error.is_some());
        }
    }
    assert!(refused > 0);
}

#[test]
fn the_known_f32_faults_show() {
    let Plan { contenders, cases, .. } = plan(FAULTS_F32);
    let wrong = [
        "candle: transposed conv, second batch",
        "candle: conv1d, transposed weight",
        "candle: layer norm, large mean",
    ];
    assert_faults(&contenders, &cases, &wrong);
}

#[test]
fn the_known_f16_faults_show_and_computing_in_f32_cures_them() {
    let Plan { contenders, cases, .. } = plan(FAULTS_F16);
    let wrong = [
        "candle f16: softmax, long row",
        "candle f16: sum, long row",
        "candle f16: global average pool",
        "burn-flex f16: global average pool",
    ];
    assert_faults(&contenders, &cases, &wrong);
    assert_faults(&on_every_engine(DType::F16, DType::F32, None), &cases, &[]);
}
