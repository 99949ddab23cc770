//! The reference gives the values that can be worked out by hand.

use tensormark_reference::check;
use tensormark_suite::{Case, DType, Format, Plan, presets};
use tensormark_testing::kernels::{Style, answer};

use crate::{SEED, case, contender, judge, request};

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

fn assert_reference(case: &Case, right: &[f64]) {
    let mut request = request(case, &contender(DType::F32), &[]);
    request.keep_outputs = true;
    let reference: Vec<_> = check(&request).reference.unwrap().iter().map(|value| value.0).collect();
    let close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 1e-7 || (a.is_nan() && b.is_nan());
    let same = reference.len() == right.len() && reference.iter().zip(right).all(close);
    assert!(same, "{}: {reference:?} is not {right:?}", case.name);
}

#[test]
fn the_known_faults_have_their_stated_values_and_the_engines_answers_are_wrong() {
    let batches = |last: [f64; 4]| [[13.0, 35.0, 45.0, 30.0], last].concat();
    let in_f32 = [
        (batches([37.0, 95.0, 105.0, 66.0]), batches([25.0, 65.0, 75.0, 48.0])),
        (vec![1.0, 2.0], vec![1.0, 3.0]),
        (vec![-1.3416354, -0.4472118, 0.4472118, 1.3416354], vec![NAN; 4]),
    ];
    let in_f16 = [
        (vec![1.0 / 4096.0; 4096], vec![1.0 / 2048.0; 4096]),
        (vec![4096.0], vec![2048.0]),
        (vec![1.0], vec![0.5]),
    ];
    for (dtype, values) in [(DType::F32, in_f32), (DType::F16, in_f16)] {
        let preset = presets::find(&format!("known-faults-{dtype}")).unwrap();
        let cases = Plan::parse(preset.text, Format::Toml).unwrap().cases;
        assert_eq!(cases.len(), values.len());
        for (case, (right, wrong)) in cases.iter().zip(values) {
            assert_reference(case, &right);
            let findings = check(&request(case, &contender(dtype), &[&wrong, &wrong, &right])).results;
            let faults: Vec<_> = findings.iter().map(|finding| finding.fault.is_some()).collect();
            assert_eq!(faults, [true, true, false], "{}", case.name);
        }
    }
}

/// A case whose inputs are written as `shape: values`.
fn written(op: &str, inputs: &[&str], options: &str) -> Case {
    let table = |input: &&str| format!("{{ shape = [{}] }}", input.replace(": ", "], values = ["));
    let inputs: Vec<_> = inputs.iter().map(table).collect();
    case(&format!("op = '{op}'; inputs = [{}]; {options}", inputs.join(", ")))
}

#[test]
fn every_operation_gives_its_textbook_values() {
    let expect =
        |op, inputs: &[&str], options, right: &[f64]| assert_reference(&written(op, inputs, options), right);
    let (nine, square) = ("1, 1, 3, 3: 1, 2, 3, 4, 5, 6, 7, 8, 9", "1, 1, 2, 2: 1, 2, 3, 4");
    expect("matmul", &["2, 2: 1, 2, 3, 4", "2, 2: 5, 6, 7, 8"], "", &[19.0, 22.0, 43.0, 50.0]);
    expect("matmul", &["2, 1, 2: 1, 2, 3, 4", "2, 1: 10, 1"], "", &[12.0, 34.0]);
    let row = ["1, 1, 4: 1, 2, 3, 4", "1, 1, 2: 1, 10", "1: 100"];
    expect("conv1d", &row, "dilation = 2; padding = [[1, 0]]", &[120.0, 131.0, 142.0]);
    expect("conv1d", &["1, 2, 1: 2, 3", "2, 1, 1: 10, 100"], "groups = 2", &[20.0, 300.0]);
    expect("conv2d", &[nine, square], "", &[37.0, 47.0, 67.0, 77.0]);
    expect("conv2d", &[nine, square], "stride = 2; padding = 1", &[4.0, 18.0, 36.0, 77.0]);
    expect("conv3d", &["1, 1, 3, 1, 1: 1, 2, 3", "1, 1, 2, 1, 1: 1, 10"], "", &[21.0, 32.0]);
    let pair = ["1, 1, 2: 1, 2", "1, 1, 3: 1, 10, 100"];
    expect(
        "conv_transpose1d",
        &pair,
        "stride = 2; padding = 1; output_padding = 1",
        &[10.0, 102.0, 20.0, 200.0],
    );
    expect("conv_transpose2d", &[square, square], "", &[1.0, 4.0, 4.0, 6.0, 20.0, 16.0, 9.0, 24.0, 16.0]);
    expect("conv_transpose3d", &["1, 1, 2, 1, 1: 1, 2", "1, 1, 2, 1, 1: 1, 10"], "", &[1.0, 12.0, 20.0]);
    expect(
        "max_pool2d",
        &["1, 1, 2, 2: -1, -2, -3, -4"],
        "kernel = 2; padding = 1",
        &[-1.0, -2.0, -3.0, -4.0],
    );
    expect("avg_pool2d", &[nine], "kernel = 2; padding = 1", &[0.25, 1.25, 2.75, 7.0]);
    expect("softmax", &["3: 1001, 1002, 1003"], "", &[0.09003057, 0.24472847, 0.66524096]);
    expect("softmax", &["2, 2: 0, 1, 0, -inf"], "axis = 0", &[0.5, 1.0, 0.5, 0.0]);
    expect("sum", &["2, 2: 1, 2, 3, 4"], "axis = 0", &[4.0, 6.0]);
    expect("mean", &["2, 2: 1, 2, 3, 4"], "", &[1.5, 3.5]);
    expect("layer_norm", &["2: 1, 5", "2: 2, 3", "2: 10, 20"], "eps = 0", &[8.0, 23.0]);
    expect("rms_norm", &["2: 1, 7", "2: 5, 10"], "eps = 0", &[1.0, 14.0]);
    expect("add", &["2, 1: 1, 2", "2: 10, 20"], "", &[11.0, 21.0, 12.0, 22.0]);
    expect("mul", &["2, 1: 1, 2", "2: 10, 20"], "", &[10.0, 20.0, 20.0, 40.0]);
    expect("relu", &["2: -1, 2"], "", &[0.0, 2.0]);
    expect("gelu", &["2: -1, 1"], "", &[-0.15865525, 0.84134475]);
    expect("silu", &["2: -1, 1"], "", &[-0.26894142, 0.73105858]);
    let qkv = ["1, 1, 2, 4: 1", "1, 1, 2, 4: 0, 0, 0, 0, 1, 1, 0, 0", "1, 1, 2, 1: 0, 1"];
    expect("attention", &qkv, "", &[0.73105858; 2]);
    expect("attention", &qkv, "causal = true", &[0.0, 0.73105858]);
    expect("cast", &["1: 0.1"], "to = 'f16'", &[0.1]);

    expect("relu", &["3: nan, inf, -inf"], "", &[NAN, INF, 0.0]);
    expect("max_pool2d", &["1, 1, 2, 2: 1, nan, 3, 4"], "kernel = 2", &[NAN]);
    expect("softmax", &["2, 2: -inf, -inf, inf, 0"], "", &[NAN; 4]);
    expect("sum", &["2, 2: inf, 1, inf, -inf"], "", &[INF, NAN]);
    expect("matmul", &["1, 2: inf, 1", "2, 1: 0, 1"], "", &[NAN]);
}

#[test]
fn views_apply_in_order() {
    let view = "[{ narrow = [1, 1, 2] }, { transpose = [0, 1] }, { broadcast = [2, 2, 2] }]";
    let keys =
        format!("op = 'relu'; inputs = [{{ shape = [2, 3], values = [1, 2, 3, 4, 5, 6], view = {view} }}]");
    assert_reference(&case(&keys), &[2.0, 5.0, 3.0, 6.0].repeat(2));
}

#[test]
fn accuracy_and_statistics_follow_their_definitions() {
    let mut request = request(&written("relu", &["2: 3, 4"], ""), &contender(DType::F32), &[&[3.0, 5.0]]);
    (request.measure_accuracy, request.keep_outputs) = (true, true);
    let finding = check(&request).results.remove(0);
    let (accuracy, stats) = (finding.accuracy.unwrap(), finding.tensor_stats);
    for (figure, right) in [
        (accuracy.mse.0, 0.5),
        (accuracy.psnr_db.0, 10.0 * 32_f64.log10()),
        (accuracy.snr_db.0, 10.0 * 25_f64.log10()),
        (accuracy.cosine_similarity.0, 29.0 / (5.0 * 34_f64.sqrt())),
        (accuracy.max_abs_error.0, 1.0),
        (stats.rms, 17_f64.sqrt()),
        (stats.mean, 4.0),
        (stats.abs_max, 5.0),
    ] {
        assert!((figure - right).abs() < 1e-12, "{figure} is not {right}");
    }
    assert_eq!(finding.output.unwrap(), [3.0.into(), 5.0.into()]);
}

#[test]
fn a_lost_nan_is_an_infinite_error_and_a_kept_one_is_none() {
    let case = written("max_pool2d", &["1, 1, 2, 4: 1, nan, 1, 2, 3, 4, 3, 4"], "kernel = 2");
    let mut request = request(&case, &contender(DType::F32), &[&[4.0, 4.0], &[NAN, 4.0]]);
    request.measure_accuracy = true;
    let figures = check(&request).results.into_iter().map(|result| result.accuracy.unwrap());
    let figures: Vec<_> = figures.map(|it| (it.max_abs_error.0, it.snr_db.0)).collect();
    assert_eq!(figures, [(INF, -INF), (0.0, INF)]);
}

#[test]
fn statistics_stay_finite() {
    let stats = judge(&case("op = 'relu'; inputs = [[3]]"), &contender(DType::F64), &[1e300, NAN, 1e300])
        .tensor_stats;
    assert_eq!((stats.elements, stats.non_finite), (3, 1));
    assert!((stats.rms / 1e300 - 1.0).abs() < 1e-12);
}

#[test]
fn the_accuracy_of_a_cast_is_its_round_trip_error() {
    let snr_db = |to: DType| {
        let (case, contender) =
            (case(&format!("op = 'cast'; inputs = [[4096]]; to = '{to}'")), contender(DType::F64));
        let mut request = request(&case, &contender, &[&answer(&case, &contender, SEED, Style::Wide)]);
        request.measure_accuracy = true;
        check(&request).results.remove(0).accuracy.unwrap().snr_db.0
    };
    assert!((snr_db(DType::F16) - snr_db(DType::Bf16) - 3.0 * 6.02).abs() < 1.0);
    assert_eq!(snr_db(DType::F64), INF);
}
