//! Wrong answers fail.

use tensormark_reference::check;
use tensormark_suite::{Case, DType, Number, OpKind, View};
use tensormark_testing::kernels::{Dense, Style, answer, answer_from, indices, inputs};

use crate::{SEED, case, contender, judge, request};

/// One case per operation, with several batches and with square last axes in the output.
fn every_operation() -> Vec<Case> {
    let cases = [
        "op = 'matmul'; inputs = [[2, 5, 7], [7, 5]]",
        "op = 'linear'; inputs = [[2, 5, 7], [5, 7], [5]]",
        "op = 'conv1d'; inputs = [[2, 3, 5], [5, 3, 3], [5]]; padding = 1",
        "op = 'conv2d'; inputs = [[2, 4, 7, 7], [4, 2, 3, 3]]; stride = 2; padding = 1; groups = 2",
        "op = 'conv3d'; inputs = [[2, 2, 3, 5, 5], [2, 2, 2, 2, 2]]",
        "op = 'conv_transpose1d'; inputs = [[2, 3, 3], [3, 5, 3]]",
        "op = 'conv_transpose2d'; inputs = [[2, 3, 3, 3], [3, 2, 3, 3]]; stride = 2",
        "op = 'conv_transpose3d'; inputs = [[2, 2, 2, 3, 3], [2, 2, 2, 2, 2]]",
        "op = 'max_pool2d'; inputs = [[2, 3, 8, 8]]; kernel = 2",
        "op = 'avg_pool2d'; inputs = [[2, 3, 8, 8]]; kernel = 3; stride = 2; padding = 1",
        "op = 'softmax'; inputs = [[2, 6, 6]]",
        "op = 'sum'; inputs = [[2, 5, 5, 9]]",
        "op = 'mean'; inputs = [[2, 9, 5, 5]]; axis = 1",
        "op = 'layer_norm'; inputs = [[2, 6, 6], [6], [6]]",
        "op = 'rms_norm'; inputs = [[2, 6, 6], [6]]",
        "op = 'add'; inputs = [[2, 5, 5], [5]]",
        "op = 'mul'; inputs = [[2, 5, 5], [5, 1]]",
        "op = 'relu'; inputs = [[2, 5, 5]]",
        "op = 'gelu'; inputs = [[2, 5, 5]]",
        "op = 'silu'; inputs = [[2, 5, 5]]",
        "op = 'attention'; inputs = [[2, 2, 5, 4], [2, 2, 5, 4], [2, 2, 5, 5]]; causal = true",
        "op = 'cast'; inputs = [[2, 5, 5]]; to = 'f16'",
    ]
    .map(case);
    let ops = OpKind::ALL.iter().filter(|&&op| op != OpKind::Quantize);
    assert!(cases.iter().map(|case| &case.kind).eq(ops));
    cases.into()
}

/// Each fault's name, and the right output with that fault in it.
fn spoiled(shape: &[usize], right: &[f64]) -> Vec<(&'static str, Vec<f64>)> {
    let (rank, len) = (shape.len(), right.len());
    let with = |change: &dyn Fn(usize, &[usize]) -> f64| -> Vec<f64> {
        indices(shape).enumerate().map(|(at, index)| change(at, &index)).collect()
    };
    let batch = len / shape[0];
    let swapped =
        Dense { shape: shape.to_vec(), values: right.to_vec() }.viewed(&View::Transpose(rank - 2, rank - 1));
    let on_border = |index: &[usize]| index[rank - 1] + 1 == shape[rank - 1];
    vec![
        ("flipped sign", with(&|at, _| -right[at])),
        ("swapped axes", swapped.values),
        ("wrong last batch", with(&|at, _| right[if at >= len - batch { at % batch } else { at }])),
        ("wrong border", with(&|at, index| right[at - usize::from(on_border(index))])),
        ("one NaN", with(&|at, _| if at == len / 3 { f64::NAN } else { right[at] })),
        ("one infinity", with(&|at, _| if at == len / 3 { f64::INFINITY } else { right[at] })),
        ("zeroed tail", with(&|at, _| if at >= len - (len / 4).min(1000) { 0.0 } else { right[at] })),
    ]
}

fn assert_catches_every_fault(case: &Case, dtype: DType) {
    let contender = contender(dtype);
    let right = answer(case, &contender, SEED, Style::Wide);
    assert_eq!(judge(case, &contender, &right).fault, None, "{} in {dtype}", case.name);
    for (fault, output) in spoiled(&case.output_shape, &right) {
        assert!(judge(case, &contender, &output).fault.is_some(), "{fault}: {} in {dtype}", case.name);
    }
}

#[test]
fn each_fault_is_caught_in_every_operation_and_dtype() {
    for case in every_operation() {
        DType::ALL.iter().for_each(|&dtype| assert_catches_every_fault(&case, dtype));
    }
}

/// Each of these spans several blocks of rows, columns or terms.
#[test]
fn any_one_element_that_is_off_by_ten_tolerances_is_found_and_named() {
    for keys in [
        "op = 'matmul'; inputs = [[130, 3], [3, 137]]",
        "op = 'matmul'; inputs = [[2, 3, 530], [530, 9]]",
        "op = 'conv2d'; inputs = [[2, 1, 13, 14], [3, 1, 3, 3], [3]]; padding = 1",
        "op = 'conv1d'; inputs = [[1, 90, 4], [2, 90, 3]]; padding = 1",
        "op = 'conv_transpose1d'; inputs = [[1, 2, 9], [2, 130, 5]]; stride = 4; dilation = 6",
        "op = 'softmax'; inputs = [[3, 20, 30]]; axis = 1",
    ] {
        let (case, contender) = (case(keys), contender(DType::F32));
        let right = answer(&case, &contender, SEED, Style::Wide);
        let passed = judge(&case, &contender, &right);
        assert_eq!(
            (passed.fault, passed.unchecked, passed.checked_elements),
            (None, None, right.len() as u64)
        );
        let all_wrong = judge(&case, &contender, &vec![f64::NAN; right.len()]).fault.unwrap();
        assert!(all_wrong.ends_with(&format!("{0} wrong elements in {0}", right.len())), "{all_wrong}");

        for (at, index) in indices(&case.output_shape).enumerate().step_by(right.len() / 4 + 1) {
            let with =
                |value: f64| judge(&case, &contender, &[&right[..at], &[value], &right[at + 1..]].concat());
            let tolerance = with(1e9).worst_element.unwrap().tolerance.0;
            let fault = with(right[at] + 10.0 * tolerance).fault.unwrap();
            assert!(fault.starts_with(&format!("element {index:?} ")), "{keys}: {fault}");
        }
    }
}

#[test]
fn a_lost_nan_is_caught_in_every_operation_and_dtype() {
    for mut case in every_operation() {
        case.inputs[0].values =
            (0..case.inputs[0].stored_len()).map(|at| Number((at as f64).sin())).collect();
        case.inputs[0].values[3] = Number(f64::NAN);
        for contender in DType::ALL.iter().copied().map(contender) {
            let mut output = answer(&case, &contender, SEED, Style::Wide);
            assert_eq!(judge(&case, &contender, &output).fault, None);
            *output.iter_mut().find(|value| value.is_nan()).unwrap() = 0.0;
            let fault = judge(&case, &contender, &output).fault.unwrap();
            assert!(fault.contains("is 0 but should be NaN"), "{fault}");
        }
    }
}

#[test]
fn a_misread_stride_is_caught_in_every_operation_and_dtype() {
    for mut case in every_operation() {
        let last = case.inputs[0].stored_shape.len() - 1;
        case.inputs[0].stored_shape.swap(0, last);
        case.inputs[0].view = vec![View::Transpose(0, last)];
        for contender in DType::ALL.iter().copied().map(contender) {
            let mut misread = inputs(&case, &contender, SEED);
            misread[0].values = case.stored_values(SEED, 0, |value| contender.dtype.round(value));
            let output = answer_from(&case, &contender, misread, Style::Wide);
            assert!(judge(&case, &contender, &output).fault.is_some(), "{} {}", case.name, contender.name);
        }
    }
}

fn catches(keys: &str, dtype: DType, style: Style) -> bool {
    let (case, contender) = (case(keys), contender(dtype));
    assert_eq!(judge(&case, &contender, &answer(&case, &contender, SEED, Style::Wide)).fault, None);
    judge(&case, &contender, &answer(&case, &contender, SEED, style)).fault.is_some()
}

#[test]
fn a_dropped_term_is_caught_in_every_sum_and_dtype() {
    for case in every_operation() {
        for contender in DType::ALL.iter().copied().map(contender) {
            let [right, short] =
                [Style::Wide, Style::Dropping(0.0)].map(|style| answer(&case, &contender, SEED, style));
            let caught = judge(&case, &contender, &short).fault.is_some();
            assert_eq!(caught, right != short, "{} {}", case.name, contender.name);
        }
    }
}

#[test]
fn one_dropped_term_of_a_long_sum_is_caught_where_it_exceeds_rounding() {
    let one = Style::Dropping(0.0);
    assert!(catches("op = 'matmul'; inputs = [[2, 4096], [4096, 2]]", DType::F32, one));
    assert!(catches("op = 'matmul'; inputs = [[16, 1024], [1024, 16]]", DType::F16, one));
    assert!(catches("op = 'sum'; inputs = [{ shape = [100000], fill = 'ones' }]", DType::F32, one));
}

#[test]
fn a_stalled_sum_is_caught_in_every_operation_that_adds() {
    for (dtype, terms) in [(DType::F16, 2500), (DType::Bf16, 300), (DType::Bf16, 100_000)] {
        let ones = |shape: &str| {
            format!("{{ shape = [{}], fill = 'ones' }}", shape.replace('n', &terms.to_string()))
        };
        for (op, inputs, options) in [
            ("sum", ones("n"), String::new()),
            ("mean", ones("n"), String::new()),
            ("softmax", ones("n"), String::new()),
            ("avg_pool2d", ones("1, 1, 1, n"), format!("; kernel = [1, {terms}]")),
            ("matmul", [ones("1, n"), ones("n, 1")].join(", "), String::new()),
            ("conv1d", [ones("1, n, 1"), ones("1, n, 1")].join(", "), String::new()),
        ] {
            let keys = format!("op = '{op}'; inputs = [{inputs}]{options}");
            assert!(catches(&keys, dtype, Style::Stalling), "{keys} in {dtype}");
        }
    }
    assert!(catches("op = 'rms_norm'; inputs = [[1, 4096]]", DType::Bf16, Style::Stalling));
}

#[test]
fn faults_in_bf16_sums_of_4096_terms_are_caught() {
    for keys in
        ["op = 'matmul'; inputs = [[2, 8, 4096], [4096, 8]]", "op = 'sum'; inputs = [[2, 8, 8, 4096]]"]
    {
        assert_catches_every_fault(&case(keys), DType::Bf16);
        assert!(catches(keys, DType::Bf16, Style::Dropping(0.125)));
    }
}

#[test]
fn errors_that_are_small_one_by_one_are_caught_together() {
    let (case, half) = (case("op = 'matmul'; inputs = [[16, 1024], [1024, 32]]"), contender(DType::F16));
    let scaled: Vec<_> = answer(&case, &half, SEED, Style::Wide).iter().map(|value| value * 1.02).collect();
    let fault = judge(&case, &half, &scaled).fault.unwrap();
    assert!(fault.starts_with("the typical error"), "{fault}");
}

#[test]
fn a_kernel_that_computes_in_a_narrower_dtype_is_caught() {
    for case in every_operation().into_iter().filter(|case| case.kind != OpKind::Cast) {
        for (claimed, used) in [(DType::F64, DType::F32), (DType::F32, DType::F16)] {
            let output = answer(&case, &contender(used), SEED, Style::Wide);
            assert!(judge(&case, &contender(claimed), &output).fault.is_some(), "{} {claimed}", case.name);
        }
    }
}

#[test]
fn a_cast_that_truncates_is_caught() {
    let case = case("op = 'cast'; inputs = [[64]]; to = 'bf16'");
    let truncated =
        case.stored_values(SEED, 0, |value| f64::from(f32::from_bits((value as f32).to_bits() >> 16 << 16)));
    assert!(judge(&case, &contender(DType::F32), &truncated).fault.is_some());
}

#[test]
fn shapes_must_match_but_for_axes_of_size_one() {
    let case = case("op = 'relu'; inputs = [{ shape = [2, 3], fill = 'ones' }]");
    let fault = |shape: &[usize], values: &[f64]| {
        let mut request = request(&case, &contender(DType::F32), &[values]);
        request.outputs[0].tensor.shape = shape.to_vec();
        check(&request).results.remove(0).fault
    };
    assert_eq!(fault(&[2, 1, 3], &[1.0; 6]), None);
    assert_eq!(fault(&[3, 2], &[1.0; 6]).unwrap(), "the output's shape is 3×2 but should be 2×3");
    assert!(fault(&[2, 3], &[1.0; 5]).unwrap().contains("holds 5 values"));
}

#[test]
fn a_variance_from_one_pass_is_caught_once_it_costs_half_the_digits() {
    let is_caught = |width: usize, offset: f64| {
        let case =
            case(&format!("op = 'layer_norm'; inputs = [{{ shape = [64, {width}], offset = {offset} }}]"));
        let normalized = |row: &[f32]| {
            let mean = row.iter().sum::<f32>() / width as f32;
            let variance = row.iter().map(|x| x * x).sum::<f32>() / width as f32 - mean * mean;
            row.iter().map(|x| f64::from((x - mean) / (variance + 1e-5).sqrt())).collect::<Vec<_>>()
        };
        let output: Vec<_> =
            case.stored_values(SEED, 0, |x| x as f32).chunks(width).flat_map(normalized).collect();
        judge(&case, &contender(DType::F32), &output).fault.is_some()
    };
    for width in [4, 768] {
        assert_eq!([0.0, 2.0, 300.0].map(|offset| is_caught(width, offset)), [false, false, true]);
    }
}
