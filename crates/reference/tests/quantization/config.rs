//! Which QuantConfigs are accepted, and which keys are refused by name.

use serde_json::json;
use tensormark_suite::{Format, Plan};

use crate::{plan, refused_field, suite};

#[test]
fn torsh_presets_are_accepted_as_torsh_writes_them() {
    let changes = [
        json!({ "qint_min": -128, "qint_max": 127 }),
        json!({ "dtype": "U8", "qint_min": 0, "qint_max": 255 }),
        json!({ "scheme": "Int4PerTensor", "qint_min": -8, "qint_max": 7, "observer_type": "Histogram" }),
        json!({ "scheme": "Binary", "qint_min": -1, "qint_max": 1 }),
        json!({ "scheme": "Ternary", "qint_min": -1, "qint_max": 1 }),
        json!({ "scheme": "PerChannelAffine", "ch_axis": 1 }),
        json!({ "scheme": "GroupWise", "ch_axis": 0, "group_size": 8, "observer_type": "Histogram" }),
        json!({ "enable_fake_quant": true, "observer_type": "MovingAverage" }),
    ];
    let configs = changes.map(|change| {
        let mut config = json!({
            "dtype": "I8", "scheme": "PerTensorAffine", "enable_fake_quant": false, "observer_type": "MinMax",
            "backend": "Native", "reduce_range": "None", "qint_min": null, "qint_max": null,
            "eps": 1e-8_f32, "averaging_constant": 0.01_f32, "ch_axis": null, "group_size": null,
        });
        config.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        config
    });
    let suite = json!({ "benchmark": { "test_sizes": [1024], "quantization_configs": configs } });
    let plan = Plan::parse(&suite.to_string(), Format::Json).unwrap();
    let names: Vec<_> = plan.cases.iter().map(|case| case.name.trim_start_matches("quantize ")).collect();
    let expected = [
        "1024 PerTensorAffine I8",
        "1024 PerTensorAffine U8",
        "1024 Int4PerTensor Histogram",
        "1024 Binary",
        "1024 Ternary",
        "32×32 PerChannelAffine I8 axis 1",
        "32×32 GroupWise I8 by 8 Histogram",
        "1024 PerTensorAffine I8 MovingAverage fake",
    ];
    assert_eq!(names, expected);
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (config, key) in [
        ("scheme = 'MixedPrecision', observer_type = 'KLDivergence'", "scheme"),
        ("observer_type = 'KLDivergence'", "observer_type"),
        ("observer_type = 'Entropy'", "observer_type"),
        ("scheme = 'Binary', observer_type = 'Histogram'", "observer_type"),
        ("backend = 'Fbgemm'", "backend"),
        ("eps = 0.0", "eps"),
        ("eps = nan", "eps"),
        ("observer_type = 'MovingAverage', averaging_constant = 1.0", "averaging_constant"),
        ("averaging_constant = 0.5", "averaging_constant"),
        ("ch_axis = 0", "ch_axis"),
        ("scheme = 'PerChannelAffine', ch_axis = 2", "ch_axis"),
        ("group_size = 4", "group_size"),
        ("scheme = 'GroupWise', group_size = 0", "group_size"),
        ("scheme = 'Ternary', dtype = 'U8'", "dtype"),
        ("scheme = 'Int4PerTensor', dtype = 'I16'", "dtype"),
        ("qint_min = -129", "qint_min"),
        ("scheme = 'Int4PerTensor', qint_max = 8", "qint_max"),
        ("scheme = 'Binary', qint_min = 0", "qint_min"),
        ("qint_min = 5, qint_max = 5", "qint_max"),
        ("scheme = 'Ternary', reduce_range = 'Reduce'", "reduce_range"),
    ] {
        assert_eq!(refused_field(&suite("[4, 4]", config, "")), format!("cases[0].config.{key}"));
    }
}

#[test]
fn the_preset_crosses_its_sizes_and_configs() {
    assert_eq!(plan(include_str!("../../../../presets/quantization.toml")).cases.len(), 12);
}
