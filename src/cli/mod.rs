//! The command line. It measures nothing itself: it serves the site to a browser, and prints what
//! the page reports.

mod args;
mod browser;
pub mod build;
mod build_dir;
mod exit;
mod files;
pub mod gate;
mod hunt;
mod import;
mod job;
mod mailbox;
pub mod print;
mod program;
mod run;
mod server;
mod site;
mod sources;
mod suite_file;
mod terminal;
pub mod webdriver;

use std::process::ExitCode;

use anyhow::Result;
use args::{Cli, Command};
pub use browser::is_root;
use clap::Parser;
use exit::{Exit, usage_error};
pub use program::Family;
use tensormark_suite::presets::{self, Preset};
use tensormark_view::table::TextTable;

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(&args),
        Command::Check(args) => run::check(&args),
        Command::Show(args) => run::show(&args),
        Command::Calibrate(args) => run::calibrate(&args),
        Command::Presets { name } => list_presets(name.as_deref()),
        Command::Serve { port } => server::serve(port),
        Command::Hunt(args) => hunt::hunt(&args),
        Command::Import(args) => import::import(&args),
        Command::Build(args) => build::build(&args),
        Command::AddOnnxruntime => site::add_onnxruntime(),
    };
    let exit = outcome.unwrap_or_else(|error| {
        terminal::complain(&error);
        Exit::of_error(&error)
    });
    ExitCode::from(exit as u8)
}

fn list_presets(name: Option<&str>) -> Result<Exit> {
    let text = match name {
        Some(name) => {
            find_preset(name).map_err(|known| usage_error!("`{name}` is not a preset. {known}"))?.text.into()
        }
        None => {
            let rows = presets::all()
                .iter()
                .map(|preset| vec![preset.name.into(), preset.description().to_string()]);
            print::table(&TextTable::new(&[("Preset", false), ("Holds", false)], rows), terminal::width())
                + "\n"
        }
    };
    terminal::print(&text)?;
    Ok(Exit::Passed)
}

/// The error is a sentence that lists the presets.
fn find_preset(name: &str) -> Result<&'static Preset, String> {
    presets::find(name).ok_or_else(|| {
        let names: Vec<_> = presets::all().iter().map(|preset| preset.name).collect();
        format!("The presets are: {}", names.join(", "))
    })
}
