//! `import`: an ONNX model as a suite.

use std::collections::BTreeMap;

use anyhow::Result;
use tensormark_onnx::{ImportOutcome, ImportRequest};
use tensormark_suite::limits;
use tensormark_view::words;

use super::args::ImportArgs;
use super::exit::{Exit, usage_error};
use super::files::{self, SuiteOutput};
use super::{print, terminal};

pub fn import(args: &ImportArgs) -> Result<Exit> {
    let model = args.model.display();
    let mut dims = BTreeMap::new();
    for (name, size) in &args.dims {
        if dims.insert(name.clone(), *size).is_some() {
            return Err(usage_error!("--dim {name} is given twice"));
        }
    }
    let output =
        args.output.as_deref().map(|path| SuiteOutput::check(path, Some(&args.model))).transpose()?;
    let name = args.model.file_stem().unwrap_or_default().to_string_lossy().into();
    let file = files::open(&args.model, limits::MODEL_FILE_BYTES)?;
    let imported = match tensormark_onnx::import(&ImportRequest { name, dims }, file) {
        ImportOutcome::Imported(imported) => imported,
        ImportOutcome::Failed(reason) => return Err(usage_error!("{model}: {}", terminal::plain(&reason))),
        ImportOutcome::NeedsDims(names) => {
            let flags: Vec<_> = names.iter().map(|name| dim_flag(name)).collect();
            return Err(usage_error!(
                "{model} has symbolic dimensions. Give each a size: {}",
                flags.join(" ")
            ));
        }
    };
    match output {
        Some(output) => output.write(&imported.suite)?,
        None => terminal::print(&imported.suite.to_text(tensormark_suite::Format::Toml))?,
    }
    let (cases, left_out) = (imported.suite.cases.len(), imported.left_out_nodes());
    let counts =
        format!("Imported {}; left out {}.", words::counted(cases, "case"), words::counted(left_out, "node"));
    terminal::note(&print::page([
        print::bullets(imported.left_out_lines(), terminal::width()),
        counts,
        imported.suite.caveats().join(" "),
    ]));
    Ok(Exit::Passed)
}

/// The name comes from the model, and the user will paste this into a shell.
fn dim_flag(name: &str) -> String {
    let name = terminal::plain(name);
    if name.chars().all(|char| char.is_alphanumeric() || char == '_') {
        format!("--dim {name}=N")
    } else {
        format!("--dim='{}'=N", name.replace('\'', r"'\''"))
    }
}
