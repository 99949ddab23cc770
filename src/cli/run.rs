//! `run`, `calibrate` and `show`: the commands that end in a report.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::{Environment, LiveReport, Report, Status, WarningKind};
use tensormark_run::IfUnoptimized;
use tensormark_suite::{Engine, Format, Plan, Problems, limits};
use tensormark_view::calibrate::{self, Calibration};
use tensormark_view::export::Export;
use tensormark_view::words;

use super::args::{CalibrateArgs, ReportArgs, RunArgs, ShowArgs, TimingArgs};
use super::exit::{Exit, usage_error};
use super::files::{Output, read_text};
use super::site::Site;
use super::{build, find_preset, job, print, terminal};
use crate::remote::{Job, Message};

pub fn run(args: &RunArgs) -> Result<Exit> {
    let plan = read_plan(&args.suite)?;
    let modules = read_modules(&plan, args.suite.parent().unwrap_or(&args.suite))?;
    let exports = Exports::check(&args.report, Some(&args.suite))?;
    let report = measure(&plan, modules, &args.timing)?;

    let width = terminal::width();
    let ruling = report.complete.then(|| args.fail_on.rule_on(&report));
    let reasons = ruling.iter().map(|ruling| print::ruling(ruling, width));
    let text = print::page([print::report(&report, width).trim_end().into()].into_iter().chain(reasons));
    exports.deliver(&report, &text, ruling.as_ref().map_or(Exit::CouldNotRun, Exit::of_ruling))
}

pub fn calibrate(args: &CalibrateArgs) -> Result<Exit> {
    let exports = Exports::check(&args.report, None)?;
    let report = measure(&calibrate::suite().plan()?, HashMap::new(), &args.timing)?;
    let passed = Calibration::if_finished(&report).is_some_and(|found| found.passed());
    exports.deliver(
        &report,
        &print::calibration(&report, terminal::width()),
        Exit::of_work(report.complete, passed),
    )
}

pub fn show(args: &ShowArgs) -> Result<Exit> {
    let text = read_text(&args.file, limits::REPORT_FILE_BYTES)?;
    let report = Report::parse(&text).map_err(|problem| refuse_file(&args.file, problem.into()))?;

    let exports = Exports::check(&args.report, Some(&args.file))?;
    exports.deliver(&report, &print::report(&report, terminal::width()), Exit::Passed)
}

/// A name without an extension is a preset, even beside a file or folder of that name.
fn read_plan(suite: &Path) -> Result<Plan> {
    let name = suite.to_string_lossy();
    let (text, format) = match (Format::of_file(&name), find_preset(&name)) {
        (Some(format), _) => (read_text(suite, limits::SUITE_FILE_BYTES)?, format),
        (None, Ok(preset)) => (preset.text.into(), Format::Toml),
        (None, Err(known)) => {
            return Err(usage_error!("`{name}` is not a .toml file, a .json file or a preset. {known}"));
        }
    };
    Plan::parse(&text, format).map_err(|problems| refuse_file(suite, problems))
}

fn refuse_file(file: &Path, problems: Problems) -> anyhow::Error {
    let lines = problems.0.iter().map(|problem| terminal::plain(&format!("{}: {problem}", file.display())));
    usage_error!("{}", lines.collect::<Vec<_>>().join("\n"))
}

fn read_modules(plan: &Plan, folder: &Path) -> Result<HashMap<String, String>> {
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

/// If the run is cut short, the report holds what the page had sent by then.
fn measure(plan: &Plan, modules: HashMap<String, String>, timing: &TimingArgs) -> Result<Report> {
    let TimingArgs { allow_unoptimized, browser } = timing;
    let if_unoptimized = if *allow_unoptimized { IfUnoptimized::Measure } else { IfUnoptimized::Stop };
    let driver = job::Driver::choose(browser)?;
    let site = Site::open()?;
    if plan.contenders.iter().any(|contender| contender.engine == Engine::OnnxRuntime)
        && !site.has_onnxruntime()
    {
        bail!("ONNX Runtime has not been added. Add it with: tensormark add-onnxruntime");
    }
    let mut report = LiveReport::new(plan, Environment::default(), String::new());
    let mut heard = false;
    let (bar, cases) = (terminal::Bar::new(), words::counted(plan.cases.len(), "case"));
    let job = Job::Run { suite: Box::new(plan.to_suite()), modules, if_unoptimized };
    let ending = job::drive(job, site, driver, browser.port, |message| match message {
        Message::Changed(progress, changes) => {
            let done = format!("{} of {cases} done", progress.finished_cases);
            bar.show(progress.share, progress.pause.map_or(&done, |pause| pause.explanation()));
            heard = true;
            report.apply(&changes).err().map(Err)
        }
        Message::Ran(report) => Some(Ok(*report)),
        _ => None,
    });
    match ending {
        Ok(finished) => {
            finished.map_err(|problem| anyhow!("the page sent a row that cannot be read: {problem}"))
        }
        Err(error) if !heard => Err(error),
        Err(error) if error.is::<job::Interrupted>() => Ok(report.end(Some(WarningKind::Cancelled))),
        Err(error) => Ok(report.end(Some(WarningKind::Stopped(error.to_string())))),
    }
}

/// Whether a run ended early with no time and no finding to show.
fn is_blank(report: &Report) -> bool {
    let results = report.cases.iter().flat_map(|case| &case.results).map(|result| result.status);
    let mut statuses = results.chain(report.stability.iter().map(|trial| trial.status));
    !report.complete && !statuses.any(Status::has_run)
}

struct Exports(Vec<(Export, Output)>);

impl Exports {
    fn check(args: &ReportArgs, input: Option<&Path>) -> Result<Self> {
        let check = |path: &Path| {
            let export = Export::of_file(&path.to_string_lossy()).ok_or_else(|| {
                let known = Export::ALL.map(Export::extension).join(", .");
                usage_error!("--output {}: the name must end in one of .{known}", path.display())
            })?;
            Ok((export, Output::check(path, input)?))
        };
        args.outputs.iter().map(|path| check(path)).collect::<Result<_>>().map(Self)
    }

    /// A file that cannot be written costs neither the table nor the other files.
    fn deliver(&self, report: &Report, text: &str, exit: Exit) -> Result<Exit> {
        let (spared, outputs): (Vec<_>, Vec<_>) =
            self.0.iter().partition(|(_, output)| is_blank(report) && output.replaces_a_file());
        for (_, output) in spared {
            terminal::note(&format!("Nothing was measured, so {} is left as it was.", output.name.display()));
        }
        let written = outputs.iter().map(|(export, output)| output.write(&export.write(report)));
        let mut errors: Vec<_> = written.filter_map(Result::err).collect();
        errors.extend(terminal::print(text).err());
        errors.iter().for_each(terminal::complain);
        Ok(if errors.is_empty() { exit } else { Exit::CouldNotRun })
    }
}
