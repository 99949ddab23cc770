//! The commands and their flags. The doc comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use tensormark_hunt::HuntOptions;
use tensormark_suite::{ContenderSpec, DType, Engine, WeightFormat, limits};

use super::gate::FailOn;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "Exit codes: 0 passed, 1 failed, 2 bad arguments or suite, 3 could not run."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a suite in a headless browser and print the results
    Run(RunArgs),
    /// Check a suite's answers, and time nothing
    Check(CheckArgs),
    /// List the presets, or print one as a suite to edit
    Presets { name: Option<String> },
    /// Print or convert a saved report
    Show(ShowArgs),
    /// Search for wrong answers with random small cases
    Hunt(HuntArgs),
    /// Serve the page on loopback and print its address
    Serve {
        /// 0 picks a free port
        #[arg(long, default_value_t = 0)]
        port: u16,
    },
    /// Find out how small a difference this machine can resolve
    Calibrate(CalibrateArgs),
    /// Turn an ONNX model into a suite, with one case per distinct layer
    Import(ImportArgs),
    /// Make a contender module from a checkout, another release or other flags
    Build(BuildArgs),
    /// Fetch ONNX Runtime Web with npm, so that suites can name engine = "onnxruntime"
    AddOnnxruntime,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub common: SuiteArgs,
    /// End within this time: every case gets a time first, and open cases get the rest
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub time_limit: Option<f64>,
    /// Times closer than this count as equivalent [default: the suite's]
    #[arg(long, value_name = "PERCENT", value_parser = percent, allow_negative_numbers = true)]
    pub margin: Option<f64>,
    #[command(flatten)]
    pub timing: TimingArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub common: SuiteArgs,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct SuiteArgs {
    /// A .toml or .json file, or a preset's name
    pub suite: PathBuf,
    /// Replaces the suite's contenders, such as candle, candle:f16 or candle:q8_0; may repeat, baseline first
    #[arg(long = "engine", value_name = "NAME", value_parser = contender)]
    pub contenders: Vec<ContenderSpec>,
    #[command(flatten)]
    pub report: ReportArgs,
    /// What makes the exit code 1
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub fail_on: FailOn,
}

#[derive(Args)]
pub struct ShowArgs {
    /// A report saved as JSON
    #[arg(value_name = "REPORT")]
    pub file: PathBuf,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub struct HuntArgs {
    /// How long to search
    #[arg(long, default_value_t = HuntOptions::default().seconds, value_parser = seconds)]
    pub seconds: f64,
    /// The same seed tries the same cases, in the same order
    #[arg(long, default_value_t = HuntOptions::default().seed)]
    #[arg(value_parser = clap::value_parser!(u64).range(..1 << 63))]
    pub seed: u64,
    /// Save the findings as a .toml or .json suite
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct CalibrateArgs {
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub timing: TimingArgs,
}

#[derive(Args)]
pub struct TimingArgs {
    /// Measure even if the browser does not optimize WebAssembly; the answer then says so
    #[arg(long)]
    pub allow_unoptimized: bool,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct ReportArgs {
    /// Save the report as .json, .md, .csv or .zip; may repeat
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct BrowserArgs {
    /// The browser to start [default: the first found]
    #[arg(long, value_name = "chromium|firefox|PATH")]
    pub browser: Option<PathBuf>,
    /// Open the page through this W3C WebDriver endpoint instead
    #[arg(long, value_name = "URL")]
    pub webdriver: Option<String>,
    /// The loopback port that the browser must reach; 0 picks a free one
    #[arg(long, default_value_t = 0)]
    pub port: u16,
}

#[derive(Args)]
pub struct ImportArgs {
    /// An .onnx file; its external data is not needed
    pub model: PathBuf,
    /// The size of a symbolic dimension; may repeat
    #[arg(long = "dim", value_name = "NAME=N", value_parser = dimension)]
    pub dims: Vec<(String, u64)>,
    /// Save the suite as .toml or .json [default: print it as TOML]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct BuildArgs {
    /// burn-ndarray, burn-flex or candle
    #[arg(value_parser = buildable_engine)]
    pub engine: Engine,
    /// A checkout of burn or candle, which supplies all of the engine's crates
    #[arg(long, value_name = "CHECKOUT", conflicts_with = "version")]
    pub path: Option<PathBuf>,
    /// Another release of the engine, such as 0.22.0
    #[arg(long)]
    pub version: Option<String>,
    /// Replaces the default flags, which turn simd128 on
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true)]
    pub rustflags: Option<String>,
    #[arg(long, default_value = "3", value_parser = ["0", "1", "2", "3", "s", "z"])]
    pub opt_level: String,
    /// The module file [default: ENGINE.js]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0 && seconds <= limits::TIMEOUT_S);
    seconds.ok_or_else(|| format!("expected a number above 0, and at most {}", limits::TIMEOUT_S))
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or("expected a number from 0 to 100")
}

/// An engine, and then a dtype, a format of weights, or one of each.
fn contender(text: &str) -> Result<ContenderSpec, String> {
    let mut words = text.split(':');
    let engine = words.next().and_then(Engine::from_name).ok_or_else(|| {
        format!("expected one of {}. For several, repeat --engine", Engine::NAMES.join(", "))
    })?;
    let mut spec = ContenderSpec::from(engine);
    for word in words {
        match (DType::from_name(word), WeightFormat::from_name(word)) {
            (Some(dtype), _) if spec.dtype.is_none() => spec.dtype = Some(dtype),
            (_, Some(weights)) if spec.weights.is_none() => spec.weights = Some(weights),
            (None, None) => {
                let (dtypes, formats) = (DType::NAMES.join(", "), WeightFormat::NAMES.join(", "));
                return Err(format!("`{word}` is not a dtype ({dtypes}) or a format of weights ({formats})"));
            }
            _ => {
                return Err(
                    "give at most one dtype and one format of weights. For several, repeat --engine".into()
                );
            }
        }
    }
    Ok(spec)
}

fn dimension(text: &str) -> Result<(String, u64), &'static str> {
    let parts = text.rsplit_once('=').and_then(|(name, size)| Some((name.into(), size.parse().ok()?)));
    parts.ok_or("expected a name and a whole number, such as batch_size=1")
}

fn buildable_engine(name: &str) -> Result<Engine, String> {
    Engine::from_name(name)
        .filter(|engine| Engine::BUILT_IN.contains(engine))
        .ok_or_else(|| format!("expected one of {}", Engine::BUILT_IN.map(Engine::name).join(", ")))
}
