//! Measures the figures of docs/performance.md, through the CLI and the page.
//!
//! Run `scripts/build` first, and let nothing else use the machine.

mod growth;
mod kernels;
mod order;
mod page;
mod peers;
mod runs;
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod verdicts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::{Parser, Subcommand};
use support::Sandbox;
use tensormark_report::Report;
use tensormark_suite::{Format, Suite};

#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    measure: Option<Measure>,
    /// Cargo passes this.
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(Subcommand)]
enum Measure {
    /// Error rates, power and time per row, on identical and handicapped contenders.
    Verdicts(verdicts::Options),
    /// tinybench and a bare loop, in turn with us on the same kernels.
    Peers(peers::Options),
    /// Whether intervals overlap between a suite on three engines and that suite reversed.
    Order {
        #[arg(long, default_value_t = 3)]
        tables: u64,
        #[arg(long, default_value_t = 1000)]
        seed: u64,
    },
    /// The 512 matmul against a bare simd128 loop.
    Rates,
    /// The time of each preset named, and what the CLI adds to it.
    Presets { names: Vec<String> },
    /// A run's time and memory at 30 cases and at 300.
    Scale {
        /// Run on the page, which also draws and saves as it goes.
        #[arg(long)]
        page: bool,
    },
    /// Every other feature, at a usual size and at ten times that.
    Growth(growth::Options),
    /// The page's size, and how soon it loads, answers and cancels.
    Page,
}

fn main() {
    match Arguments::parse().measure {
        Some(Measure::Verdicts(options)) => verdicts::measure(&options),
        Some(Measure::Peers(options)) => peers::measure(&options),
        Some(Measure::Order { tables, seed }) => order::measure(tables, seed),
        Some(Measure::Rates) => runs::rates(),
        Some(Measure::Presets { names }) => runs::presets(&names),
        Some(Measure::Scale { page }) => runs::scale(page),
        Some(Measure::Growth(options)) => growth::measure(&options),
        Some(Measure::Page) => page::measure(),
        None => println!("Name what to measure; `--help` lists the choices."),
    }
}

/// The CLI that scripts/build makes.
fn program() -> PathBuf {
    support::repository().join("target/release/tensormark")
}

/// The largest of Chromium's renderers, which is the one that holds the page and its workers.
fn renderer_megabytes() -> f64 {
    let listed = Command::new("ps").args(["-A", "-ww", "-o", "rss=,args="]).output().unwrap().stdout;
    let listed = String::from_utf8_lossy(&listed);
    let renderers = listed.lines().filter(|line| line.contains("--type=renderer"));
    renderers.filter_map(|line| line.split_whitespace().next()?.parse().ok()).fold(0.0, f64::max) / 1e3
}

/// The report, and the seconds that the whole command took.
fn run(suite: &Suite, flags: &[&str]) -> (Report, f64) {
    run_with(&program(), suite, flags)
}

fn run_with(program: &Path, suite: &Suite, flags: &[&str]) -> (Report, f64) {
    let sandbox = Sandbox::new();
    sandbox.write("suite.json", suite.to_text(Format::Json));
    let start = Instant::now();
    let output =
        sandbox.command(program).args(["run", "suite.json", "--output", "report.json"]).args(flags).output();
    let seconds = start.elapsed().as_secs_f64();
    let output = output.unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    (sandbox.report("report.json"), seconds)
}
