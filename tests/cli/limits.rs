//! Input past a limit is refused by name, before the work or memory that it asks for is spent.

use std::fs::File;

use tensormark_suite::limits;

use crate::support::{Outcome, Running, Sandbox};

const RELU: &str = "{ op = 'relu', inputs = [[8]] }";

/// With 256 MiB of memory and one second of processor time, which other work on the machine does not use up.
fn capped(sandbox: &Sandbox, args: &str) -> Outcome {
    let script = format!(r#"ulimit -t 1; ulimit -d 262144; exec "$0" {args}"#);
    Running::start(sandbox.command("bash").args(["-c", &script, Sandbox::PROGRAM])).wait()
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(","))
}

fn repeated(item: &str, count: usize) -> String {
    list(std::iter::repeat_n(item, count))
}

#[test]
fn a_suite_past_a_limit_is_refused_at_once() {
    let case = |fields: &str| format!("cases = [{{ {fields} }}]");
    let relu = |input: &str| case(&format!("op = 'relu', inputs = [{input}]"));
    let sweep = |input: &str, variable: &str, points: usize| {
        format!("{{ op = 'relu', inputs = [{input}], sweep = {{ {variable} = {} }} }}", list(1..=points))
    };
    let (long, values) = ("n".repeat(300_000), repeated("1", 40_000));
    let sandbox = Sandbox::new();
    for (suite, words) in [
        (format!("cases = {}", "[".repeat(100_000)), "line 1"),
        (format!("cases = {}", repeated(RELU, limits::CASES + 1)), "5001 cases are over the limit of 5000"),
        (format!("cases = {}", repeated(&sweep("['n']", "n", 500), 11)), "5500 cases are over the limit"),
        (format!("cases = [{}]", sweep("['n']", "n", 501)), "501 points are over the limit of 500"),
        (format!("cases = [{}]", sweep(&format!("['{long}']"), &long, 500)), "the limit is 500 characters"),
        (
            format!(
                "cases = [{}]",
                sweep(&format!("{{ shape = ['n', 40000], values = {values} }}"), "n", 500)
            ),
            "20000000 numbers in `values`, with sweeps expanded, are over the limit of 8000000",
        ),
        (
            format!(
                "[benchmark]\ntest_sizes = {}\nquantization_configs = {}",
                list(1..=3000),
                repeated("{}", 3000)
            ),
            "9000000 cases, over the limit of 5000",
        ),
        (
            format!("cases = [{RELU}]\ncontenders = {}", repeated("{ engine = 'candle' }", 25)),
            "25 contenders are over the limit of 24",
        ),
        (relu("[20000, 20000]"), "over the limit of 1024 MiB per case"),
        (relu("[4294967296, 4294967296]"), "the limit is 1 GiB per case"),
        (relu("[1, 1, 1, 1, 1, 1, 1]"), "1 to 6 axes"),
        (
            relu(&format!("{{ shape = [2, 2], view = {} }}", repeated("{ transpose = [0, 1] }", 17))),
            "the limit is 16 view steps",
        ),
        (case("op = 'conv1d', inputs = [[1, 1, 4], [1, 1, 2]], stride = 1048577"), "1048576"),
        (format!("keep_outputs = true\n{}", relu("[2000001]")), "over the limit of 8000000"),
        ("[stability]\nnum_steps = 10001".into(), "the limit of 10000 steps"),
        (format!("[stability]\noptimizers = {}", repeated("{ kind = 'sgd' }", 33)), "over the limit of 32"),
        (case("op = 'relu', inputs = [[8]], count = 1000000001"), "from 1 to 1000000000"),
        (format!("cases = [{RELU}]\n[benchmark]\niterations = 1000000001"), "the limit is 1000000000 calls"),
        (format!("cases = [{RELU}]\n[benchmark]\nbenchmark_timeout_s = 86401"), "at most 86400"),
        (case(&format!("name = '{long}', op = 'relu', inputs = [[8]]")), "the limit is 500 characters"),
    ] {
        sandbox.write("suite.toml", suite);
        capped(&sandbox, "run suite.toml").exits(2).says(words);
    }
}

#[test]
fn a_flood_of_cases_is_counted_and_not_read() {
    let sandbox = Sandbox::new();
    for (file, suite) in [
        ("tables.toml", "[[cases]]\nop = 'relu'\ninputs = [[8]]\n".repeat(100_000)),
        ("inline.toml", format!("cases = {}", repeated(r#"{"op"="relu",inputs=[[8]]}"#, 100_000))),
        ("flood.json", format!(r#"{{"cases":{}}}"#, repeated(r#"{"op":"relu","inputs":[[8]]}"#, 100_000))),
    ] {
        sandbox.write(file, suite);
        capped(&sandbox, &format!("run {file}")).exits(2).says("100000 cases are over the limit of 5000");
    }
}

#[test]
fn a_file_past_a_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let own_build = format!("cases = [{RELU}]\ncontenders = [{{ engine = 'candle', module = 'huge.js' }}]");
    sandbox.write("own.toml", own_build);
    for (file, limit, args) in [
        ("huge.toml", limits::SUITE_FILE_BYTES, "run huge.toml"),
        ("huge.json", limits::REPORT_FILE_BYTES, "show huge.json"),
        ("huge.js", limits::MODULE_FILE_BYTES, "run own.toml"),
        ("huge.onnx", limits::MODEL_FILE_BYTES, "import huge.onnx"),
    ] {
        File::create(sandbox.path(file)).unwrap().set_len(limit as u64 + 1).unwrap();
        capped(&sandbox, args).exits(2).says(&format!("{file} is over the limit of {} MiB", limit >> 20));
    }
}
