//! Reading and validating suites.

use tensormark_suite::{
    Case, ConvOptions, DType, Dims, Engine, Format, Op, Plan, Position, Problem, limits, presets,
};

fn plan(text: &str) -> Plan {
    Plan::parse(text, Format::of_text(text)).unwrap_or_else(|problems| panic!("{problems}"))
}

fn problem(text: &str) -> Problem {
    Plan::parse(text, Format::of_text(text)).expect_err(text).0.remove(0)
}

fn case(fields: &str) -> Case {
    plan(&format!("cases = [{{ {fields} }}]")).cases.remove(0)
}

#[test]
fn a_bad_case_is_refused_at_its_field_with_the_cause() {
    let conv = "op = 'conv2d', inputs = [[1, 6, 8, 8], [4, 6, 3, 3]]";
    for (fields, field, cause) in [
        (format!("{conv}, stride = 0"), "stride", "at least 1"),
        (format!("{conv}, stride = [1, 2, 3]"), "stride", "list of 2"),
        (format!("{conv}, stride = -1"), "stride", "not negative"),
        (format!("{conv}, dilation = 4"), "inputs[1]", "larger than the padded input"),
        (format!("{conv}, groups = 4"), "groups", "6 input channels do not divide by 4"),
        (format!("{conv}, groups = 3"), "groups", "4 output channels do not divide by 3"),
        (format!("{conv}, groups = 2"), "inputs[1]", "takes 12 input channels but x has 6"),
        (format!("{conv}, padding = 1000000"), "inputs", "too large"),
        (format!("{conv}, padding = 9000000000"), "padding", "limit"),
        (format!("{conv}, axis = 1"), "axis", "conv2d has no option"),
        (format!("{conv}, strides = 2"), "strides", "did you mean `stride`"),
        (format!("{conv}, count = 0"), "count", "from 1"),
        (
            "op = 'conv2d', inputs = [[1, 1, 2, 2], [1, 1, 5, 5]]".into(),
            "inputs[1]",
            "larger than the padded input",
        ),
        ("op = 'relu', inputs = [[65536, 65536]]".into(), "inputs[0].shape", "too large"),
        ("op = 'relu', inputs = [[4294967296, 4294967296]]".into(), "inputs[0].shape", "too large"),
        ("op = 'relu', inputs = [[16384, 16384]]".into(), "inputs", "over the limit of 1024 MiB"),
        ("op = 'relu', inputs = [[3, 0]]".into(), "inputs[0].shape", "size 0"),
        ("op = 'relu', inputs = [['n']]".into(), "inputs[0].shape", "`n` has no value"),
        ("op = 'relu', inputs = [[2]], sweep = { n = [1] }".into(), "sweep", "no shape uses"),
        (
            "op = 'relu', inputs = [{ shape = [2], values = [1, 2, 3] }]".into(),
            "inputs[0].values",
            "do not fit",
        ),
        (
            "op = 'relu', inputs = [{ shape = [2], view = [{ narrow = [0, 1, 2] }] }]".into(),
            "inputs[0].view[0]",
            "range",
        ),
        ("op = 'matmull', inputs = []".into(), "op", "did you mean `matmul`"),
        ("op = 'matmul', inputs = [[2, 3]]".into(), "inputs", "takes a, b"),
        ("op = 'matmul', inputs = [[2, 3], [4, 2]]".into(), "inputs[1]", "inner sizes differ"),
        ("op = 'add', inputs = [[2, 3], [2]]".into(), "inputs[1]", "do not broadcast"),
        ("op = 'softmax', inputs = [[2, 3]], axis = -3".into(), "axis", "out of range"),
        (
            "op = 'max_pool2d', inputs = [[1, 1, 4, 4]], kernel = 2, padding = 2".into(),
            "padding",
            "half the kernel",
        ),
        (
            "op = 'conv_transpose1d', inputs = [[1, 1, 1], [1, 1, 2]], padding = 1".into(),
            "padding",
            "removes all",
        ),
    ] {
        let problem = problem(&format!("cases = [{{ {fields} }}]"));
        assert_eq!(problem.field, format!("cases[0].{field}"), "{problem}");
        assert!(problem.message.contains(cause) && problem.position.is_some(), "{problem}");
    }
}

#[test]
fn problems_have_a_line_and_a_column_in_characters() {
    let toml =
        "name = 'é'\r\n[[cases]]\r\nop = 'conv1d'\r\ninputs = [[1, 1, 4], [1, 1, 2]]\r\nstride = 0\r\n";
    assert_eq!(problem(toml).position, Some(Position { line: 5, column: 10 }));
    let json = problem("{\n\"name\": \"層層\", \"sed\": 1 }");
    assert_eq!(json.position, Some(Position { line: 2, column: 19 }));
    assert!(json.message.contains("did you mean `seed`"));
    let json = "\u{feff}{ \"cases\": [\n{ \"op\": \"relu\", \"inputs\": [[1]] },\n{ \"op\": \"relu\", \"inputs\": [[0]] }] }";
    assert_eq!(problem(json).position, Some(Position { line: 3, column: 28 }));
}

#[test]
fn a_long_default_name_is_cut_to_a_valid_one() {
    let contender = format!("{{ engine = 'candle', module = '{}.js' }}", "m".repeat(100_000));
    let plan = plan(&format!(
        "cases = [{{ op = 'relu', inputs = [[1]] }}]\ncontenders = [{contender}, {contender}]"
    ));
    assert_eq!(plan.suite.plan().unwrap(), plan);
}

#[test]
fn output_shapes_and_work_follow_pytorch() {
    for (fields, shape, flops) in [
        ("op = 'matmul', inputs = [[2, 1, 3, 4], [5, 4, 6]]", &[2, 5, 3, 6][..], 2 * 10 * 3 * 4 * 6),
        (
            "op = 'conv1d', inputs = [[1, 4, 10], [6, 2, 3]], groups = 2, dilation = 2, padding = [[1, 0]]",
            &[1, 6, 7],
            504,
        ),
        (
            "op = 'conv_transpose2d', inputs = [[1, 2, 3, 3], [2, 5, 3, 3]], stride = 2, padding = 1, output_padding = [1, 0]",
            &[1, 5, 6, 5],
            1620,
        ),
        ("op = 'avg_pool2d', inputs = [[1, 1, 7, 7]], kernel = [2, 3]", &[1, 1, 3, 2], 36),
        ("op = 'sum', inputs = [[2, 3, 4]], axis = 1", &[2, 4], 24),
        ("op = 'attention', inputs = [[1, 2, 3, 4], [1, 2, 5, 4], [1, 2, 5, 6]]", &[1, 2, 3, 6], 600),
    ] {
        let case = case(fields);
        assert_eq!((&case.output_shape[..], case.flops), (shape, flops), "{fields}");
        assert_eq!(case.to_spec().resolve().unwrap(), [case]);
    }
}

#[test]
fn conv_options_are_per_axis() {
    let case =
        case("op = 'conv2d', inputs = [[1, 1, 9, 9], [1, 1, 3, 3]], stride = [1, 2], padding = [[0, 1], 2]");
    let options = ConvOptions { stride: [1, 2], padding: [(0, 1), (2, 2)], dilation: [1, 1], groups: 1 };
    assert_eq!(case.op, Op::Conv2d(options));
}

#[test]
fn a_view_reads_the_stored_values_in_place() {
    let view = "[{ transpose = [0, -1] }, { narrow = [0, 1, 1] }, { broadcast = [4, 5, 2] }]";
    let layout =
        case(&format!("op = 'relu', inputs = [{{ shape = [2, 3], view = {view} }}]")).inputs[0].layout();
    assert_eq!((layout.shape, layout.strides, layout.offset), (vec![4, 5, 2], vec![0, 0, 3], 1));
}

#[test]
fn data_follows_the_description_and_the_seed() {
    let values = |input: &str, seed, position| {
        case(&format!("op = 'add', inputs = [{input}, {input}]")).stored_values(seed, position, |value| value)
    };
    assert_eq!(
        values("{ shape = [5], values = [1, -inf], scale = 2, offset = 1 }", 0, 0)[3..],
        [-f64::INFINITY, 3.0]
    );
    let uniform = values("[20000]", 0, 0);
    assert_eq!(uniform, values("[20000]", 0, 0));
    assert!(uniform != values("[20000]", 1, 0) && uniform != values("[20000]", 0, 1));
    assert!(uniform.iter().all(|value| (-1.0..1.0).contains(value)));
    let variance =
        |values: &[f64]| values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64;
    assert!((variance(&uniform) - 1.0 / 3.0).abs() < 0.01);
    assert!((variance(&values("{ shape = [20000], fill = 'normal' }", 0, 0)) - 1.0).abs() < 0.04);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_plan() {
    let clean = plan(
        "name = '層'\ncontenders = [{ engine = 'burn-flex', dtype = 'f16' }]\ncases = [{ op = 'layer_norm', inputs = [[2, 3]] }]",
    );
    for text in [
        "\u{feff}name = '層'\r\n[[contenders]]\r\nengine = 'Flex'\r\ndtype = 'float16'\r\n[[cases]]\r\nop = 'LayerNorm'\r\ninputs = ['2x3']",
        "\u{feff} {\"name\": \"層\", \"contenders\": [{\"engine\": \"burn_flex\", \"dtype\": \"FP16\"}],\r\n\"cases\": [{\"op\": \"layer_norm\", \"inputs\": [[2, 3]]}]}",
    ] {
        assert_eq!(plan(text), clean);
    }
}

#[test]
fn shapes_are_read_as_people_paste_them() {
    let expected = Dims::from(&[1, 3, 224, 224][..]);
    for text in [
        "1x3x224x224",
        "1, 3, 224, 224",
        "(1, 3, 224, 224)",
        "torch.Size([1, 3, 224, 224])",
        " 1 × 3 × 224 × 224",
        "1 3 224 224",
        "[1,3,224,224,]",
    ] {
        assert_eq!(text.parse(), Ok(expected.clone()), "{text}");
    }
    for text in ["", "()", "1x", "1,,3", "1,024", "1.5", "-1, 3", "(1, 3"] {
        assert!(text.parse::<Dims>().is_err(), "{text}");
    }
    for (text, read) in [("nxn", "n, n"), ("1, ctx", "1, ctx"), ("max_len", "max_len"), ("(x,)", "x")] {
        assert_eq!(text.parse::<Dims>().unwrap().to_string(), read);
    }
}

#[test]
fn default_names_are_made_unique_and_given_names_must_be() {
    let relu = "{ op = 'relu', inputs = [[2]] }";
    let cases =
        plan(&format!("cases = [{relu}, {relu}, {{ name = 'relu 2', op = 'relu', inputs = [[3]] }}]")).cases;
    assert_eq!(cases.iter().map(|case| &case.name).collect::<Vec<_>>(), ["relu 2 #2", "relu 2 #3", "relu 2"]);
    let twice = problem(&format!(
        "cases = [{relu}]\ncontenders = [{{ engine = 'flex', name = 'a' }}, {{ engine = 'candle', name = 'a' }}]"
    ));
    assert_eq!(
        (twice.field.as_str(), twice.message.as_str()),
        ("contenders[1].name", "the name `a` is used twice")
    );
}

#[test]
fn a_sweep_ties_its_axes() {
    let cases = plan("cases = [{ name = 'square', op = 'matmul', inputs = [['n', 'n'], ['n', 'n']], sweep = { n = [2, 8] } }]").cases;
    let points: Vec<_> = cases.iter().map(|case| (case.name.as_str(), case.flops)).collect();
    assert_eq!(points, [("square, n=2", 16), ("square, n=8", 1024)]);
}

#[test]
fn framework_comparison_off_keeps_only_the_baselines_engine() {
    let cases = "cases = [{ op = 'relu', inputs = [[2]] }]\n";
    let chosen = |rest: &str| -> Vec<_> {
        plan(&format!("{cases}{rest}")).contenders.iter().map(|it| (it.engine, it.dtype)).collect()
    };
    assert_eq!(chosen(""), Engine::BUILT_IN.map(|engine| (engine, DType::F32)));
    let only = "contenders = [{ engine = 'candle' }, { engine = 'flex' }, { engine = 'candle', dtype = 'f64' }]\n\
                benchmark.enable_framework_comparison = false";
    assert_eq!(chosen(only), [(Engine::Candle, DType::F32), (Engine::Candle, DType::F64)]);
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let points = |count: usize| {
        format!("{{ op = 'relu', inputs = [['n']], sweep.n = {:?} }},", Vec::from_iter(1..=count))
    };
    for (text, limit) in [
        (" ".repeat(limits::SUITE_FILE_BYTES + 1), "limit of 16 MiB"),
        (format!("cases = [{}]", points(501)), "limit of 500"),
        (format!("cases = [{}]", points(500).repeat(11)), "limit of 5000"),
        (format!("contenders = [{}]", "{ engine = 'flex' },".repeat(25)), "limit of 24"),
        ("stability.num_steps = 10001".into(), "10000"),
        ("keep_outputs = true\ncases = [{ op = 'relu', inputs = [[4000000]] }]".into(), "limit of 8000000"),
        (format!("cases = {}", "[".repeat(100_000)), "recurs"),
    ] {
        let problem = problem(&text);
        assert!(problem.message.contains(limit), "{limit}: {problem}");
    }
}

#[test]
fn every_preset_is_valid_described_and_stable_when_filled_in() {
    for preset in presets::all() {
        let first = plan(preset.text);
        assert!(!preset.description().is_empty(), "{}", preset.name);
        for format in [Format::Toml, Format::Json] {
            assert_eq!(plan(&first.suite.to_text(format)), first, "{}", preset.name);
        }
    }
}

#[test]
fn model_presets_add_up_to_the_published_models() {
    let cases = |name| plan(presets::find(name).unwrap().text).cases;
    let layers = |name| cases(name).iter().map(|case| case.count).sum::<u64>();
    let giga_multiply_adds =
        |name| cases(name).iter().map(|case| case.count * case.flops).sum::<u64>() as f64 / 2e9;
    assert_eq!((cases("resnet18").len(), layers("resnet18")), (11, 20));
    assert!((giga_multiply_adds("resnet18") - 1.81).abs() < 0.005);
    assert_eq!((layers("mobilenet-v2"), layers("deepbench")), (53, 29));
    assert!((giga_multiply_adds("mobilenet-v2") - 0.30).abs() < 0.005);
}

#[test]
fn only_cases_count_in_a_long_text() {
    let lookalikes = "# op = 'relu'\n".repeat(40_000);
    let case = "[[cases]]\nop = 'relu'\ninputs = [['op']]\nsweep = { op = [8] }\n".repeat(5_000);
    let text = format!("{lookalikes}description = \"\"\"{}\"\"\"\n{case}", lookalikes.replace('#', ""));
    assert!(text.len() > 1 << 20);
    assert_eq!(Plan::parse(&text, Format::Toml).unwrap().cases.len(), 5_000);
}

#[test]
fn a_case_is_limited_by_what_all_its_contenders_hold() {
    let refusal = |contenders: usize, case: &str| {
        let contenders = vec!["{ engine = 'candle' }"; contenders].join(", ");
        let text = format!("contenders = [{contenders}]\ncases = [{{ {case} }}]");
        Plan::parse(&text, Format::Toml).err().map(|problems| problems.to_string())
    };
    for (most, case, words) in [
        (1, "op = 'relu', inputs = [[134217728]]", "outputs of all contenders take 1024 MiB"),
        (24, "op = 'relu', inputs = [[8388608]]", "the limit of 24"),
        (3, "op = 'relu', inputs = [[8192, 8192]]", "fewer contenders"),
        (4, "op = 'sum', inputs = [[268435455]]", "tensors of all contenders take 5120 MiB"),
        (1, "op = 'quantize', inputs = [[67108864]], config = {}", "outputs of all contenders"),
    ] {
        assert_eq!(refusal(most, case), None);
        assert!(refusal(most + 1, case).is_some_and(|it| it.contains(words)), "{case}");
    }
    assert!(
        refusal(1, "op = 'quantize', inputs = [[67108865]], config = {}").unwrap().contains("`quantize`")
    );
}
