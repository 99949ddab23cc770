//! An answer is right only where the check could have failed.

use tensormark_suite::{DType, WeightFormat};
use tensormark_testing::kernels::{Style, answer};

use crate::{SEED, case, contender, judge};

/// Of an honest answer.
fn why_unchecked(keys: &str, dtype: DType) -> Option<String> {
    let (case, contender) = (case(keys), contender(dtype));
    let result = judge(&case, &contender, &answer(&case, &contender, SEED, Style::Wide));
    assert_eq!(result.fault, None, "{keys} in {dtype}");
    result.unchecked
}

#[test]
fn one_row_that_cannot_be_judged_leaves_the_answer_unchecked_unless_another_is_wrong() {
    let case = case("op = 'rms_norm'; inputs = [{ shape = [2, 2], values = [1e25, 1e25, 1e3, 1e3] }]");
    let result = judge(&case, &contender(DType::F32), &[0.0, 0.0, 1.0, 1.0]);
    let why = result.unchecked.unwrap();
    assert!(
        why.starts_with("2 of 4 elements cannot be computed in f32") && why.contains("wider dtype"),
        "{why}"
    );
    assert_eq!((result.fault, result.checked_elements), (None, 2));

    let result = judge(&case, &contender(DType::F32), &[0.0, 0.0, 1.0, 2.0]);
    assert!(result.fault.is_some() && result.unchecked.is_none());
}

#[test]
fn a_tolerance_as_large_as_the_answer_leaves_it_unchecked_until_the_dtype_is_wider() {
    for (keys, narrow) in [
        ("op = 'sum'; inputs = [{ shape = [3], values = [1.1, -1, -0.09] }]", DType::Bf16),
        ("op = 'sum'; inputs = [{ shape = [1000], values = [1.1, -1.1] }]", DType::Bf16),
        ("op = 'layer_norm'; inputs = [{ shape = [2, 64], offset = 100 }]", DType::Bf16),
        ("op = 'mul'; inputs = [{ shape = [9], scale = 1e-4 }, { shape = [9], scale = 1e-4 }]", DType::F16),
        // One such row among sound ones.
        ("op = 'layer_norm'; inputs = [{ shape = [3, 2], values = [1, -1, 200, 201, -1, 1] }]", DType::Bf16),
    ] {
        let why = why_unchecked(keys, narrow).expect(keys);
        assert!(why.contains("as large as the answer") && why.contains("wider dtype"), "{why}");
        assert_eq!(why_unchecked(keys, DType::F64), None, "{keys}");
    }
}

#[test]
fn an_answer_of_which_the_dtype_holds_nothing_is_unchecked() {
    for input in ["values = [1000]", "values = [1e6]", "scale = 1e-10"] {
        let keys = format!("op = 'sum'; inputs = [{{ shape = [2, 100], {input} }}]");
        assert!(why_unchecked(&keys, DType::F16).expect(input).contains("is left of the answer in f16"));
        assert_eq!(why_unchecked(&keys, DType::F32), None);
    }
    let mask = "op = 'add'; inputs = [[8], { shape = [8], values = [0, -1e9] }]";
    assert_eq!(why_unchecked(mask, DType::F16), None);
}

#[test]
fn weights_that_lose_everything_leave_the_answer_unchecked() {
    let case = case("op = 'matmul'; inputs = [[4, 256], { shape = [256, 32], fill = 'normal' }]");
    let mut contender = contender(DType::F32);
    contender.weights = Some(WeightFormat::Q2S);
    let why = judge(&case, &contender, &answer(&case, &contender, SEED, Style::Wide)).unchecked.unwrap();
    assert!(why.contains("more bits"), "{why}");
}

#[test]
fn ordinary_answers_and_exact_zeros_are_checked_in_every_dtype() {
    for keys in [
        "op = 'matmul'; inputs = [[1, 4096], [4096, 32]]",
        "op = 'attention'; inputs = [[1, 1, 2, 64], [1, 1, 512, 64], [1, 1, 512, 64]]",
        "op = 'layer_norm'; inputs = [[2, 4096], [4096], [4096]]",
        "op = 'softmax'; inputs = [[1, 4096]]",
        "op = 'gelu'; inputs = [{ shape = [512], scale = 10 }]",
        "op = 'relu'; inputs = [{ shape = [8], offset = -2 }]",
        "op = 'sum'; inputs = [{ shape = [8], values = [1, -1] }]",
        "op = 'matmul'; inputs = [{ shape = [2, 8], fill = 'zeros' }, [8, 2]]",
        "op = 'relu'; inputs = [{ shape = [1], values = [nan] }]",
    ] {
        for &dtype in DType::ALL {
            assert_eq!(why_unchecked(keys, dtype), None, "{keys} in {dtype}");
        }
    }
}
