//! The binary on good and bad input.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::Status;
use tensormark_suite::presets;
use tensormark_view::export::Export;

use crate::reports::report;
use crate::support::{Running, Sandbox};

const CASES: &str = "cases = [{ op = 'relu', inputs = [[8]] }]\n";

fn with_a_report() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("report.json", Export::Json.write(&report([Status::Ok; 2], [2000; 8])));
    sandbox
}

#[test]
fn presets_are_listed_and_printed() {
    let sandbox = Sandbox::new();
    let listed = sandbox.tensormark(&["presets"]);
    for preset in presets::all() {
        listed.exits(0).says(preset.name);
    }
    assert_eq!(
        sandbox.tensormark(&["presets", "default"]).exits(0).stdout,
        presets::find("default").unwrap().text
    );
}

#[test]
fn bad_input_is_refused_with_its_place_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("good.toml", CASES);
    sandbox.write("good.json", r#"{ "cases": [{ "op": "relu", "inputs": [[8]] }] }"#);
    sandbox.write("typo.toml", format!("{CASES}sead = 1"));
    sandbox.write("latin1.toml", b"seed = 1\nname = '\xe9'");
    sandbox.write("folder.json/file", "");
    symlink("/dev/zero", sandbox.path("endless.toml")).unwrap();
    for (args, words) in [
        ("run nothing", "The presets are: default"),
        ("presets nothing", "The presets are: default"),
        ("run absent.toml", "cannot read absent.toml"),
        ("run typo.toml", "typo.toml: line 2"),
        ("run latin1.toml", "line 2: this is not UTF-8"),
        ("run endless.toml", "over the limit of 16 MiB"),
        ("run good.toml -o report.txt", "must end in one of .json"),
        ("run good.toml -o absent/report.json", "cannot write absent/report.json"),
        ("run good.toml -o folder.json", "cannot write folder.json"),
        ("run good.json -o ./good.json", "would replace the file that is being read"),
        ("run good.toml --browser netscape", "not chromium, firefox or a program"),
        ("run good.toml --webdriver nowhere", "takes an address"),
        ("run good.toml --time-limit 0", "expected a number above 0"),
        ("run good.toml --time-limit -3", "expected a number above 0"),
        ("run good.toml --margin 101", "from 0 to 100"),
        ("run good.toml --engine torch", "expected one of burn-ndarray, burn-flex, candle, onnxruntime"),
        ("run good.toml --engine candle,flex", "repeat --engine"),
        ("run good.toml --engine candle:f17", "`f17` is not a dtype"),
        ("check good.toml --engine candle:f16:bf16", "at most one dtype"),
        (&format!("run good.toml{}", " --engine candle".repeat(99)), "with these --engine flags"),
        ("check typo.toml --engine candle", "typo.toml: line 2"),
        ("check good.toml -o report.txt", "must end in one of .json"),
        ("show good.json", "good.json: line 1"),
        ("import good.toml", "good.toml: "),
        ("import good.toml -o suite.yaml", "must end in .toml or .json"),
        ("import good.toml --dim batch", "such as batch_size=1"),
        ("import good.toml --dim n=1 --dim n=2", "given twice"),
        ("hunt --seconds nan", "expected a number above 0"),
        ("hunt -o found.md", "must end in .toml or .json"),
        ("build onnxruntime", "burn-ndarray, burn-flex, candle"),
        ("build candle -o absent/candle.js", "cannot write absent/candle.js"),
    ] {
        sandbox.tensormark(&args.split(' ').collect::<Vec<_>>()).exits(2).says(words);
    }
}

#[test]
fn a_module_that_cannot_run_is_refused_with_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("suite.toml", format!("{CASES}contenders = [{{ engine = 'candle', module = 'mine.js' }}]"));
    let run = || sandbox.tensormark(&["run", "suite.toml"]);
    run().exits(2).says("cannot read mine.js").says("tensormark build candle");

    let module = ModuleFile { glue: "// engine: burn-flex\n".into(), wasm: vec![0; 64] }.to_text();
    for (text, words) in [
        (&module[..], "is a build of burn-flex, not candle"),
        (&module[..module.len() - 20], "is truncated"),
        (&module.replacen("protocol ", "protocol 99", 1), "was built for worker protocol 99"),
        (
            "// tensormark module, protocol 1\nlet wasm_bindgen;\n//# wasm=AGFzbQEAAAA=;end\n",
            "protocol 1, and this tensormark speaks protocol 2; make it again with this version's `tensormark build`",
        ),
        ("alert(1)", "is not a module"),
    ] {
        sandbox.write("mine.js", text);
        run().exits(2).says(words);
    }
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let sandbox = with_a_report();
    let real = sandbox.write("real.md", "old");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.md", sandbox.path("link.md")).unwrap();
    sandbox.tensormark(&["show", "report.json", "-o", "link.md"]).exits(0);
    assert!(sandbox.read("real.md").contains("slower") && sandbox.path("link.md").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_file_whole() {
    let sandbox = with_a_report();
    sandbox.write("out/copy.json", "old");
    // The limit on file size stands in for a disk that fills up.
    let limited = r#"trap '' XFSZ; ulimit -f 4; exec "$0" show report.json -o out/copy.json"#;
    let outcome = Running::start(sandbox.command("bash").args(["-c", limited, Sandbox::PROGRAM])).wait();
    outcome.exits(3).says("cannot write out/copy.json").says("slower");
    assert_eq!(sandbox.read("out/copy.json"), "old");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (sandbox, (reader, writer)) = (with_a_report(), std::io::pipe().unwrap());
    drop(reader);
    let output =
        sandbox.command(Sandbox::PROGRAM).args(["show", "report.json"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
