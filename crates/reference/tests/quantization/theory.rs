//! What each scheme, observer and key does to the codes.

use crate::{Run, assert_near};

const UNIFORM: &str = "[20000]";
const SYMMETRIC: &str = "scheme = 'PerTensorSymmetric'";

/// Uniform data over `steps` steps has `steps²` times the power of its rounding error.
fn ideal_snr_db(steps: f64) -> f64 {
    20.0 * steps.log10()
}

fn listed(shape: &str, values: impl IntoIterator<Item = f64>) -> String {
    format!("{{ shape = {shape}, values = {:?} }}", Vec::from_iter(values))
}

#[test]
fn symmetric_int8_gives_48_db() {
    assert_near(Run::new(UNIFORM, SYMMETRIC).snr_db(), 48.1, 0.2);
}

#[test]
fn each_bit_is_worth_6_db() {
    let snr_db = |bits: u32| {
        let most = 1 << (bits - 1);
        Run::new(UNIFORM, &format!("{SYMMETRIC}, dtype = 'I16', qint_min = -{most}, qint_max = {most}"))
            .snr_db()
    };
    let figures: Vec<_> = (3..=10).map(snr_db).collect();
    figures.windows(2).for_each(|pair| assert_near(pair[1] - pair[0], 6.02, 0.25));
}

#[test]
fn the_codes_decide_the_error() {
    for (config, steps) in [
        ("", 255.0),
        ("dtype = 'U8'", 255.0),
        ("dtype = 'I16'", 65535.0),
        ("scheme = 'Int4PerTensor'", 15.0),
        ("reduce_range = 'Reduce'", 126.0),
        ("qint_min = 0, qint_max = 31", 31.0),
    ] {
        assert_near(Run::new(UNIFORM, config).snr_db(), ideal_snr_db(steps), 0.3);
    }
    let widest = Run::on(UNIFORM, "dtype = 'I32', eps = 1e-12", "dtype = 'f64'");
    assert_near(widest.snr_db(), ideal_snr_db(u32::MAX.into()), 0.3);
}

#[test]
fn codes_of_three_known_values() {
    for (config, codes) in [
        ("", [-128.0, -77.0, 127.0]),
        ("dtype = 'U8'", [0.0, 51.0, 255.0]),
        (SYMMETRIC, [-32.0, 0.0, 127.0]),
        ("scheme = 'PerTensorSymmetric', dtype = 'U8'", [96.0, 128.0, 255.0]),
        ("scheme = 'Int4PerTensor'", [-8.0, -5.0, 7.0]),
        ("scheme = 'Int4PerTensor', dtype = 'U8'", [0.0, 3.0, 15.0]),
        ("reduce_range = 'Reduce'", [-63.0, -38.0, 63.0]),
        ("reduce_range = 'Reduce', dtype = 'U8'", [64.0, 89.0, 190.0]),
        ("scheme = 'Binary'", [-1.0, 1.0, 1.0]),
        ("scheme = 'Ternary'", [0.0, 0.0, 1.0]),
        ("scheme = 'PerTensorSymmetric', eps = 0.5", [-2.0, 0.0, 8.0]),
    ] {
        assert_eq!(Run::new(&listed("[3]", [-1.0, 0.0, 4.0]), config).values(), codes, "{config}");
    }
}

#[test]
fn data_far_from_zero_survives() {
    let run = Run::new("{ shape = [5000], scale = 0.5, offset = 10.5 }", "");
    assert_near(run.max_abs_error(), 11.0 / 255.0 / 2.0, 1e-3);
}

#[test]
fn ternary_zeroes_35_percent() {
    let run = Run::new(UNIFORM, "scheme = 'Ternary'");
    let zeros = run.values().into_iter().filter(|&code| code == 0.0).count();
    assert_near(zeros as f64 / 20000.0, 0.35, 0.01);
    let noise = 0.35_f64.powi(3) / 3.0 + 0.65_f64.powi(3) / 12.0;
    assert_near(run.snr_db(), 10.0 * (1.0 / 3.0 / noise).log10(), 0.2);
}

#[test]
fn binary_gives_6_db() {
    assert_near(Run::new(UNIFORM, "scheme = 'Binary'").snr_db(), ideal_snr_db(2.0), 0.2);
}

#[test]
fn each_group_has_its_own_scale() {
    let input = listed("[3, 2]", [1.0, 3.0, 17.0, 51.0, 85.0, 255.0]);
    let codes = |keys: &str| Run::new(&input, &format!("dtype = 'U8', {keys}")).values();
    assert_eq!(codes("scheme = 'PerChannelAffine'"), [85.0, 255.0, 85.0, 255.0, 85.0, 255.0]);
    assert_eq!(codes("scheme = 'PerChannelAffine', ch_axis = 1"), [3.0, 3.0, 51.0, 51.0, 255.0, 255.0]);
    assert_eq!(codes("scheme = 'GroupWise', group_size = 2"), [5.0, 15.0, 85.0, 255.0, 85.0, 255.0]);
    assert_eq!(codes("scheme = 'GroupWise'"), [1.0, 3.0, 17.0, 51.0, 85.0, 255.0]);
    assert!(Run::new(&input, "scheme = 'PerChannelAffine'").max_abs_error() < 1e-4);
}

#[test]
fn fake_quantization_returns_what_the_codes_stand_for() {
    let run = Run::new(&listed("[3]", [-128.0, 0.7, 127.0]), "enable_fake_quant = true");
    assert_eq!(run.values(), [-128.0, 1.0, 127.0]);
    assert_near(run.max_abs_error(), 0.3, 1e-9);
}

#[test]
fn trimming_observers_give_up_an_outlier() {
    let ramp = (0..=10_000).map(|index| if index == 10_000 { 256.0 } else { f64::from(index) / 10_001.0 });
    let input = listed("[10001]", ramp);
    let code_of_a_quarter =
        |observer| Run::new(&input, &format!("dtype = 'U8', observer_type = '{observer}'")).values()[2500];
    assert_eq!(code_of_a_quarter("MinMax"), 0.0);
    assert_eq!(code_of_a_quarter("Histogram"), 64.0);
    assert_eq!(code_of_a_quarter("Percentile"), 64.0);
}

#[test]
fn the_moving_average_weighs_new_batches_by_its_constant() {
    let input = listed("[128]", [[1.0; 64], [5.0; 64]].concat());
    let largest = |scheme: &str, constant: f64| {
        let observer = format!("observer_type = 'MovingAverage', averaging_constant = {constant}");
        Run::new(&input, &format!("scheme = '{scheme}', enable_fake_quant = true, {observer}")).values()[127]
    };
    assert_near(largest("PerTensorAffine", 0.25), 2.0, 1e-6);
    assert_near(largest("PerTensorAffine", 0.75), 4.0, 1e-6);
    assert_near(largest("Binary", 0.25), 2.0, 1e-6);
}

#[test]
fn constant_and_infinite_data_have_codes() {
    for observer in ["MinMax", "MovingAverage", "Histogram", "Percentile"] {
        let config = format!("{SYMMETRIC}, observer_type = '{observer}'");
        assert_eq!(Run::new(&listed("[2]", [0.0]), &config).values(), [0.0, 0.0]);
        assert_eq!(Run::new(&listed("[2]", [f64::INFINITY]), &config).values(), [127.0, 127.0]);
        assert_eq!(Run::new(&listed("[2]", [f64::NEG_INFINITY, 3.0]), &config).values(), [-128.0, 127.0]);
    }
}

#[test]
fn stored_bytes_count_codes_scales_and_zero_points() {
    for (config, bytes) in [
        ("", 1000 + 8),
        (SYMMETRIC, 1000 + 4),
        ("dtype = 'I16'", 2000 + 8),
        ("scheme = 'Int4PerChannel'", 1000 + 10 * 8),
        ("scheme = 'GroupWise', group_size = 4", 1000 + 3 * 8),
        ("enable_fake_quant = true", 4000 + 8),
    ] {
        assert_eq!(Run::new("[10, 100]", config).loaded.stored_bytes, bytes, "{config}");
    }
    assert!(Run::new("[8]", "").loaded.notes.is_empty());
    assert!(Run::new("[8]", "scheme = 'Int4PerTensor'").loaded.notes[0].contains("4-bit code takes 8 bits"));
}

#[test]
fn a_scale_that_the_dtype_cannot_hold_is_named() {
    let run = Run::on("{ shape = [100], scale = 1e-4 }", "", "dtype = 'f16'");
    assert!(run.loaded.notes[0].contains("beyond f16"));
    assert!(run.snr_db() < 20.0);
}
