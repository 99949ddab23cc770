//! What a suite says of the work that it leaves out, and of what a contender really runs.

use tensormark_suite::support::{optimizer, unsupported_reason};
use tensormark_suite::{Format, Plan, presets};

fn plan(text: &str) -> Plan {
    Plan::parse(text, Format::Toml).unwrap()
}

fn pair(contender: &str, case: &str) -> Plan {
    plan(&format!("contenders = [{{ {contender} }}]\ncases = [{{ {case} }}]"))
}

const CONV: &str = "op = 'conv2d', inputs = [[1, 8, 16, 16], [8, 8, 3, 3]]";
const RELU: &str = "cases = [{ op = 'relu', inputs = [[4]] }]";

#[test]
fn a_format_that_the_engine_lacks_is_unsupported_for_every_operation() {
    for contender in [
        "engine = 'flex', weights = 'q4_0'",
        "engine = 'candle', weights = 'q8s'",
        "engine = 'ort', weights = 'q8_0'",
    ] {
        let Plan { contenders, cases, .. } = pair(contender, CONV);
        assert!(unsupported_reason(&contenders[0], &cases[0]).unwrap().contains("weight"), "{contender}");
    }
}

#[test]
fn quantized_weights_are_not_trained() {
    let Plan { contenders, suite, .. } =
        plan("contenders = [{ engine = 'candle', weights = 'q8_0' }]\nstability = {}");
    let reason = optimizer::unsupported_reason(&contenders[0], &suite.stability.unwrap().optimizers[0]);
    assert!(reason.unwrap().contains("q8_0"));
}

#[test]
fn a_result_that_differs_from_its_label_says_how() {
    let cast = "op = 'cast', inputs = [[4]], to = 'f16'";
    for (options, case, expected) in [
        ("weights = 'q8_0'", CONV, Some(("ran in f32", true))),
        (
            "weights = 'q8_0', dtype = 'f16'",
            "op = 'matmul', inputs = [[2, 2, 32], [2, 32, 2]]",
            Some(("ran in f16", true)),
        ),
        ("weights = 'q8_0'", "op = 'linear', inputs = [[2, 32], [3, 32]]", None),
        ("dtype = 'f16'", cast, Some(("no work", false))),
        ("dtype = 'f16', weights = 'q8_0'", cast, Some(("no work", false))),
        ("dtype = 'f16', compute = 'f32'", cast, None),
        ("dtype = 'f32', compute = 'f16'", cast, None),
    ] {
        let Plan { contenders, cases, .. } = pair(&format!("engine = 'candle', {options}"), case);
        let said = cases[0].deviation(&contenders[0]).map(|it| (it.tag(), it.is_comparable()));
        assert_eq!(said, expected.map(|(tag, comparable)| (tag.into(), comparable)), "{options}: {case}");
    }
}

#[test]
fn a_total_is_whole_up_to_a_known_five_percent() {
    for (shares, whole, words) in [
        (", share_percent = 2 }, { what = 'b', share_percent = 3", true, "hold 5% of the arithmetic."),
        (", share_percent = 5.01", false, "hold 5.1% of the arithmetic, so the total has no verdict."),
        (", share_percent = 0 }, { what = 'b'", false, "an unknown share"),
    ] {
        let suite = plan(&format!("{RELU}\nleft_out = [{{ what = 'a'{shares} }}]")).suite;
        assert!(suite.is_workload() && suite.is_whole() == whole, "{shares}");
        assert!(suite.caveats()[0].contains(words), "{:?}", suite.caveats());
    }
    let plain = plan(RELU).suite;
    assert!(plain.is_whole() && !plain.is_workload() && plain.caveats().is_empty());
}

#[test]
fn a_share_that_is_no_percentage_is_refused() {
    for share in ["-1", "101", "nan"] {
        let text = format!("{RELU}\nleft_out = [{{ what = 'a', share_percent = {share} }}]");
        assert_eq!(Plan::parse(&text, Format::Toml).unwrap_err().0[0].field, "left_out[0].share_percent");
    }
}

#[test]
fn the_presets_of_a_model_say_what_they_leave_out() {
    let workloads: Vec<_> =
        presets::all().iter().filter(|preset| plan(preset.text).suite.is_workload()).collect();
    let names: Vec<_> = workloads.iter().map(|preset| preset.name).collect();
    assert_eq!(names, ["resnet18", "mobilenet-v2", "whisper-tiny", "minilm", "smollm2-decode"]);
    for suite in workloads.iter().map(|preset| plan(preset.text).suite) {
        assert!(!suite.left_out.is_empty() && suite.is_whole(), "{:?}", suite.name);
    }
}

#[test]
fn a_linear_takes_its_weight_as_out_by_in() {
    let case = &pair("engine = 'candle'", "op = 'linear', inputs = [[2, 3, 5], [7, 5], [7]]").cases[0];
    assert_eq!((&case.output_shape[..], case.flops), (&[2, 3, 7][..], 420));
    for (inputs, field) in
        [("[3, 5], [5, 7]", 1), ("[3, 5], [7, 5], [5]", 2), ("[5], [7, 5]", 0), ("[3, 5], [1, 7, 5]", 1)]
    {
        let problems =
            Plan::parse(&format!("cases = [{{ op = 'linear', inputs = [{inputs}] }}]"), Format::Toml);
        assert_eq!(problems.unwrap_err().0[0].field, format!("cases[0].inputs[{field}]"));
    }
}
