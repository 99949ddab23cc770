//! Reading a suite and its modules, with the flags that take the place of its keys.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use tensormark_protocol::module_file::ModuleFile;
use tensormark_suite::{Format, Plan, Problems, Suite, limits};

use super::args::SuiteArgs;
use super::exit::usage_error;
use super::files::read_text;
use super::{build, find_preset, terminal};

/// The text of each file that the suite names.
pub type Modules = HashMap<String, String>;

/// `adjust` applies the flags that only one command has.
pub fn read_plan(args: &SuiteArgs, adjust: impl FnOnce(&mut Suite)) -> Result<Plan> {
    let (text, format) = read_suite(&args.suite)?;
    let mut suite =
        Suite::parse(&text, format).map_err(|problem| refuse_file(&args.suite, problem.into()))?;
    if !args.contenders.is_empty() {
        (suite.contenders, suite.benchmark.enable_framework_comparison) = (args.contenders.clone(), true);
    }
    adjust(&mut suite);
    // Only the file's own problems have lines to point at.
    suite.plan().map_err(|problems| match Plan::parse(&text, format) {
        Err(located) => refuse_file(&args.suite, located),
        Ok(_) => refuse_file(&args.suite, problems).context("the suite cannot run with these --engine flags"),
    })
}

/// A name without an extension is a preset, even beside a file or folder of that name.
fn read_suite(suite: &Path) -> Result<(String, Format)> {
    let name = suite.to_string_lossy();
    match (Format::of_file(&name), find_preset(&name)) {
        (Some(format), _) => Ok((read_text(suite, limits::SUITE_FILE_BYTES)?, format)),
        (None, Ok(preset)) => Ok((preset.text.into(), Format::Toml)),
        (None, Err(known)) => {
            Err(usage_error!("`{name}` is not a .toml file, a .json file or a preset. {known}"))
        }
    }
}

pub fn refuse_file(file: &Path, problems: Problems) -> anyhow::Error {
    let lines = problems.0.iter().map(|problem| terminal::plain(&format!("{}: {problem}", file.display())));
    usage_error!("{}", lines.collect::<Vec<_>>().join("\n"))
}

pub fn read_modules(plan: &Plan, folder: &Path) -> Result<Modules> {
    let mut modules = HashMap::new();
    for contender in &plan.contenders {
        let Some(name) = &contender.module else { continue };
        let (path, engine) = (folder.join(name), contender.engine);
        let text = read_text(&path, limits::MODULE_FILE_BYTES).with_context(|| {
            format!("`{}` needs a module made by `tensormark build {engine}`", contender.name)
        })?;
        let file = ModuleFile::parse(&text).map_err(|why| usage_error!("{} {why}", path.display()))?;
        if let Some(held) = build::engine_of(&file).filter(|&held| held != engine) {
            return Err(usage_error!(
                "{} is a build of {held}, not {engine}; write engine = \"{held}\"",
                path.display()
            ));
        }
        modules.insert(name.clone(), text);
    }
    Ok(modules)
}
