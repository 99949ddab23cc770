//! Honest rounding passes.

use std::collections::BTreeSet;

use tensormark_hunt::random_cases;
use tensormark_reference::check;
use tensormark_suite::{Case, Contender, DType, Engine, Fill, Format, OpKind, Suite, View};
use tensormark_testing::kernels::{Style, answer};

use crate::{SEED, case, contender, judge, request};

/// `TENSORMARK_TEST_CASES` asks for a longer search.
fn assert_all_pass(seed: u64, style: Style, applies: fn(&Case) -> bool) {
    let count = std::env::var("TENSORMARK_TEST_CASES").map_or(600, |count| count.parse().unwrap());
    let (mut ops, mut alarms) = (BTreeSet::new(), Vec::new());
    for random in random_cases(seed).filter(|random| applies(&random.case)).take(count) {
        let spec = random.contender(Engine::BurnFlex);
        let (case, contender) = (&random.case, spec.resolve().unwrap());
        if let Some(fault) = judge(case, &contender, &answer(case, &contender, SEED, style)).fault {
            let suite =
                Suite { contenders: vec![spec], cases: vec![random.spec.clone()], ..Suite::default() };
            alarms.push(format!("{fault}\n{}", suite.to_text(Format::Toml)));
        }
        ops.insert(case.kind);
    }
    assert!(alarms.is_empty(), "{} false alarms:\n{}", alarms.len(), alarms.join("\n"));
    assert_eq!(ops.len(), OpKind::ALL.len() - 1, "every operation but quantize is tried");
}

#[test]
fn kernels_that_widen_half_precision_pass_on_any_input() {
    assert_all_pass(1, Style::Wide, |_| true);
}

#[test]
fn kernels_that_round_every_step_pass_on_random_data() {
    assert_all_pass(2, Style::Narrow, |case| {
        case.inputs.iter().all(|input| {
            let random = input.values.is_empty() && matches!(input.fill, Fill::Uniform | Fill::Normal);
            let repeats = input.view.iter().any(|step| matches!(step, View::Broadcast(_)));
            random && !repeats && input.offset == 0.0 && input.scale <= 1.0
        })
    });
}

#[test]
fn an_f16_dot_product_of_1024_terms_passes_at_about_46_db() {
    let (case, half) = (case("op = 'matmul'; inputs = [[8, 1024], [1024, 128]]"), contender(DType::F16));
    let mut request = request(&case, &half, &[&answer(&case, &half, SEED, Style::Narrow)]);
    request.measure_accuracy = true;
    let finding = check(&request).results.remove(0);
    assert_eq!(finding.fault, None);
    let snr_db = finding.accuracy.unwrap().snr_db.0;
    assert!((45.0..48.0).contains(&snr_db), "{snr_db}");
}

#[test]
fn a_bf16_running_total_of_4096_random_terms_passes() {
    let (case, half) = (case("op = 'matmul'; inputs = [[8, 4096], [4096, 64]]"), contender(DType::Bf16));
    assert_eq!(judge(&case, &half, &answer(&case, &half, SEED, Style::Narrow)).fault, None);
}

#[test]
fn equal_terms_whose_roundings_all_lean_one_way_pass() {
    for (dtype, terms) in [(DType::F32, 100_000), (DType::F64, 100_000), (DType::F16, 500)] {
        let case = case(&format!("op = 'sum'; inputs = [{{ shape = [{terms}], values = [0.1] }}]"));
        let contender = contender(dtype);
        assert_eq!(judge(&case, &contender, &answer(&case, &contender, SEED, Style::Stalling)).fault, None);
    }
}

#[test]
fn an_answer_that_does_not_fit_the_dtype_is_a_note() {
    let case = case("op = 'sum'; inputs = [{ shape = [100], values = [1000] }]");
    let finding = judge(&case, &contender(DType::F16), &[f64::INFINITY]);
    assert_eq!(finding.fault, None);
    assert!(finding.notes[0].contains("does not fit f16"), "{:?}", finding.notes);
    for unexplained in [f64::NEG_INFINITY, f64::NAN, 5.0] {
        assert!(judge(&case, &contender(DType::F16), &[unexplained]).fault.is_some());
    }
    assert!(judge(&case, &contender(DType::F32), &[f64::INFINITY]).fault.is_some());
}

#[test]
fn inputs_that_do_not_fit_the_dtype_are_a_note() {
    let case = case("op = 'relu'; inputs = [{ shape = [1], values = [1e6] }]");
    let finding = judge(&case, &contender(DType::F16), &[f64::INFINITY]);
    assert_eq!(finding.fault, None);
    assert!(finding.notes[0].contains("inputs do not fit f16"), "{:?}", finding.notes);
}

#[test]
fn a_bridge_rounds_a_value_just_past_a_tie_up() {
    let past_tie = 1.0 + DType::Bf16.epsilon() / 2.0 + DType::F32.epsilon();
    let case = case(&format!("op = 'cast'; inputs = [{{ shape = [1], values = [{past_tie}] }}]; to = 'f32'"));
    let bridged = Contender { compute: DType::Bf16, ..contender(DType::F32) };
    assert_eq!(judge(&case, &bridged, &[1.0 + DType::Bf16.epsilon()]).fault, None);
}
