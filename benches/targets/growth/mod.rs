//! Each feature at a usual size and at ten times that, through the CLI and the page.

mod cli;
pub mod inputs;
mod page;

use tensormark_suite::Format;
use tensormark_view::export::Export;

use crate::support::{Sandbox, copy_of_site};

#[derive(clap::Args)]
pub struct Options {
    /// Another seed gives other shapes.
    #[arg(long, default_value_t = 2000)]
    seed: u64,
    /// The sizes, as multiples of the usual one.
    #[arg(long, value_delimiter = ',', default_value = "1,10")]
    factors: Vec<usize>,
}

/// A copy of the site, beside `suite.toml`, `report.json` and `model.onnx` of one size.
struct Workload {
    folder: Sandbox,
    factor: usize,
}

const CASES: usize = 500;
const ROWS: usize = 1_000;
const LAYERS: usize = 200;
const HUNT_S: usize = 3;

pub fn measure(options: &Options) {
    let (real, _) = crate::run(&inputs::suite(options.seed, 6), &[]);
    for &factor in &options.factors {
        let (cases, rows, layers) = (CASES * factor, ROWS * factor, LAYERS * factor);
        println!("== a suite of {cases} cases, a report of {rows} rows, a model of {layers} layers");
        let folder = copy_of_site();
        folder.write("suite.toml", inputs::suite(options.seed, cases).to_text(Format::Toml));
        folder.write("report.json", Export::Json.write(&inputs::report(&real, rows)));
        folder.write("model.onnx", inputs::model(layers));
        let workload = Workload { folder, factor };
        cli::measure(&workload);
        page::measure(&workload);
    }
}
