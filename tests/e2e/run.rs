//! `tensormark run` when all goes well, in each kind of browser.

use tensormark_report::{Report, Status};
use tensormark_suite::{Format, Suite};

use crate::support::{Driver, Family, Sandbox, module_text};

pub const TINY: &str = r#"
margin_percent = 50
cases = [{ name = "tiny", op = "matmul", inputs = [[16, 16], [16, 16]] }]
"#;

#[track_caller]
fn assert_all_ok(report: &Report, browser: &str) {
    assert!(report.complete && report.environment.cross_origin_isolated);
    assert!(report.environment.browser.contains(browser), "{}", report.environment.browser);
    for row in report.rows() {
        assert_eq!(row.result().status, Status::Ok, "{:?}", row.result().message);
        assert_eq!(row.result().verdict.is_some(), row.contender > 0);
    }
}

#[test]
fn a_run_prints_its_table_and_writes_every_export() {
    let sandbox = Sandbox::new();
    let (report, outcome) = sandbox.run(TINY, &["-o", "a.md", "-o", "a.CSV", "-o", "a.zip"], 0);
    assert_all_ok(&report, "Chrome");
    assert_eq!(report.contenders(), ["burn-ndarray", "burn-flex", "candle"]);
    outcome.says("tiny").says("baseline").says("undecided.");
    assert!(outcome.stdout.starts_with(&tensormark_view::words::answer(&report)));
    assert_eq!(outcome.stderr, "", "there is no progress bar without a terminal");
    assert!(sandbox.read("a.md").contains("| tiny |"));
    assert_eq!(sandbox.read("a.CSV").lines().count(), 4);
    assert!(std::fs::read(sandbox.path("a.zip")).unwrap().starts_with(b"PK"));
    sandbox.assert_nothing_is_left();

    let shown = sandbox.tensormark(&["show", "report.json", "-o", "b.md"]);
    assert_eq!(shown.exits(0).stdout, outcome.stdout);
    assert_eq!(sandbox.read("b.md"), sandbox.read("a.md"));
}

#[test]
fn each_engine_reports_simd128_and_full_optimization() {
    let modules = Sandbox::new().run(TINY, &[], 0).0.environment.modules;
    for engine in ["burn-ndarray", "burn-flex", "candle"] {
        let info = &modules.iter().find(|module| module.name == engine).unwrap().info;
        assert!(info.target_features.contains(&"simd128".into()), "{engine}");
        assert_eq!(info.opt_level, "3", "{engine}");
        assert!(info.crates.keys().any(|name| name.starts_with(engine)), "{engine}");
    }
}

#[test]
fn firefox_needs_no_driver() {
    let sandbox = Sandbox::new();
    assert_all_ok(&sandbox.run(TINY, &["--browser", "firefox"], 0).0, "Firefox");
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_webdriver_endpoint_opens_the_page() {
    let driver = Driver::start(Family::Chromium);
    assert_all_ok(&Sandbox::new().run(TINY, &["--webdriver", &driver.url], 0).0, "Chrome");
}

#[test]
fn a_module_is_found_beside_its_suite() {
    let sandbox = Sandbox::new();
    sandbox.write("folder/my build.js", module_text("candle"));
    let contenders = r#"contenders = [{ engine = "candle" }, { engine = "candle", module = "my build.js" }]"#;
    sandbox.write("folder/suite.toml", format!("{TINY}{contenders}"));
    sandbox.tensormark(&["run", "folder/suite.toml", "-o", "report.json"]).exits(0);
    let report = sandbox.report("report.json");
    assert_all_ok(&report, "Chrome");
    assert!(report.environment.modules.iter().any(|module| module.name == "my build.js"));
}

#[test]
fn a_hunt_writes_its_findings_as_a_suite_that_fails_again() {
    let sandbox = Sandbox::new();
    sandbox
        .tensormark(&["hunt", "--seconds", "10", "-o", "found.toml"])
        .exits(1)
        .says("Found ")
        .says("seed 0");
    let mut suite = Suite::parse(&sandbox.read("found.toml"), Format::Toml).unwrap();
    // The first finding's contender is the first too.
    suite.cases.truncate(1);
    suite.contenders.truncate(1);
    sandbox.run(&suite.to_text(Format::Toml), &[], 1);
}
