//! The loss that a weight format explains passes, and more than that does not.

use tensormark_reference::check;
use tensormark_suite::{Contender, DType, WeightFormat};
use tensormark_testing::kernels::{Style, answer, answer_from, inputs};

use crate::{SEED, case, contender, judge, request};

const MATMUL: &str = "op = 'matmul'; inputs = [[4, 256], [256, 128]]";

fn with(format: WeightFormat) -> Contender {
    Contender { weights: Some(format), ..contender(DType::F32) }
}

#[test]
fn every_format_passes_with_its_own_loss_and_fails_on_the_wrong_data() {
    let case = case(MATMUL);
    for &format in WeightFormat::ALL {
        let contender = with(format);
        let is_wrong = |output: &[f64]| judge(&case, &contender, output).fault.is_some();
        let right = judge(&case, &contender, &answer(&case, &contender, SEED, Style::Wide));
        assert_eq!((right.fault, right.unchecked), (None, None), "{format}");

        let mut shuffled = inputs(&case, &contender, SEED);
        shuffled[1].values.reverse();
        assert!(is_wrong(&answer_from(&case, &contender, shuffled, Style::Wide)), "{format}");
        assert!(is_wrong(&vec![0.0; case.output_len()]), "{format}");
    }
}

#[test]
fn the_loss_of_fewer_bits_is_wrong() {
    use WeightFormat::{Q2S, Q4_0, Q4S, Q5_0, Q8_0, Q8S};
    let case = case(MATMUL);
    for (claimed, used) in [(Q8_0, Q5_0), (Q5_0, Q4_0), (Q8S, Q4S), (Q4S, Q2S)] {
        let output = answer(&case, &with(used), SEED, Style::Wide);
        assert!(judge(&case, &with(claimed), &output).fault.is_some(), "{used} as {claimed}");
    }
}

#[test]
fn accuracy_is_against_the_unquantized_weights() {
    let (case, contender) = (case(MATMUL), with(WeightFormat::Q8S));
    let mut request = request(&case, &contender, &[&answer(&case, &contender, SEED, Style::Wide)]);
    request.measure_accuracy = true;
    let snr_db = check(&request).results[0].accuracy.as_ref().unwrap().snr_db.0;
    assert!((snr_db - 20.0 * 254_f64.log10()).abs() < 1.0, "{snr_db}");
}
