//! `run`, `check`, `calibrate` and `show`: the commands that end in a report.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use tensormark_report::{Environment, LiveReport, Report, Status, TOO_LITTLE_TIME, WarningKind};
use tensormark_run::{Goal, IfUnoptimized};
use tensormark_suite::{Engine, Plan, limits};
use tensormark_view::calibrate::{self, Calibration};
use tensormark_view::export::Export;
use tensormark_view::words;

use super::args::{
    BrowserArgs, CalibrateArgs, CheckArgs, ReportArgs, RunArgs, ShowArgs, SuiteArgs, TimingArgs,
};
use super::exit::{Exit, usage_error};
use super::files::{Output, read_text};
use super::site::Site;
use super::suite_file::{Modules, read_modules, read_plan, refuse_file};
use super::{job, print, terminal};
use crate::remote::{Job, Message};

pub fn run(args: &RunArgs) -> Result<Exit> {
    let plan = read_plan(&args.common, |suite| {
        suite.margin_percent = args.margin.unwrap_or(suite.margin_percent);
        suite.benchmark.time_limit_s = args.time_limit.or(suite.benchmark.time_limit_s);
    })?;
    run_gate(&args.common, &plan, |modules| measure(&plan, modules, &args.timing))
}

pub fn check(args: &CheckArgs) -> Result<Exit> {
    let plan = read_plan(&args.common, |_| {})?;
    run_gate(&args.common, &plan, |modules| {
        pursue(Goal::Check, &plan, modules, IfUnoptimized::Stop, &args.browser)
    })
}

/// Refuses bad modules and outputs first, and rules on the report last.
fn run_gate(
    args: &SuiteArgs,
    plan: &Plan,
    make_report: impl FnOnce(Modules) -> Result<Report>,
) -> Result<Exit> {
    let modules = read_modules(plan, args.suite.parent().unwrap_or(&args.suite))?;
    let exports = Exports::check(&args.report, Some(&args.suite))?;
    let report = make_report(modules)?;

    let width = terminal::width();
    let ruling = report.complete.then(|| args.fail_on.rule_on(&report));
    let reasons = ruling.iter().map(|ruling| print::ruling(ruling, width));
    let text = print::page([print::report(&report, width).trim_end().into()].into_iter().chain(reasons));
    exports.deliver(&report, &text, ruling.as_ref().map_or(Exit::CouldNotRun, Exit::of_ruling))
}

pub fn calibrate(args: &CalibrateArgs) -> Result<Exit> {
    let exports = Exports::check(&args.report, None)?;
    let report = measure(&calibrate::suite().plan()?, Modules::new(), &args.timing)?;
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

fn measure(plan: &Plan, modules: Modules, timing: &TimingArgs) -> Result<Report> {
    let if_unoptimized = if timing.allow_unoptimized { IfUnoptimized::Measure } else { IfUnoptimized::Stop };
    pursue(Goal::Measure, plan, modules, if_unoptimized, &timing.browser)
}

/// If the run is cut short, the report holds what the page had sent by then.
fn pursue(
    goal: Goal,
    plan: &Plan,
    modules: Modules,
    if_unoptimized: IfUnoptimized,
    browser: &BrowserArgs,
) -> Result<Report> {
    let driver = job::Driver::choose(browser)?;
    let site = Site::open()?;
    if plan.contenders.iter().any(|contender| contender.engine == Engine::OnnxRuntime)
        && !site.has_onnxruntime()
    {
        bail!("ONNX Runtime has not been added. Add it with: tensormark add-onnxruntime");
    }
    let mut report = LiveReport::new(plan, Environment::default(), String::new());
    report.answers_only = matches!(goal, Goal::Check);
    let (mut heard, mut has_warned) = (false, false);
    let (bar, cases) = (terminal::Bar::new(), words::counted(plan.cases.len(), "case"));
    let job = Job::Run { goal, suite: Box::new(plan.to_suite()), modules, if_unoptimized };
    let ending = job::drive(job, site, driver, browser.port, |message| match message {
        Message::Changed(progress, changes) => {
            let done = format!("{} of {cases} done", progress.finished_cases);
            let status = words::with_time_left(done, progress.seconds_left);
            bar.show(progress.share, progress.pause.map_or(&status, |pause| pause.explanation()));
            heard = true;
            let applied = report.apply(&changes);
            if let Some(warning) = report.warnings.iter().find(|warning| warning.code == TOO_LITTLE_TIME)
                && !std::mem::replace(&mut has_warned, true)
            {
                bar.note(&format!("Warning: {}", warning.message));
            }
            applied.err().map(Err)
        }
        Message::Ran(report) => Some(Ok(*report)),
        _ => None,
    });
    report.withdraw_forecast();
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
