//! `hunt`: the search for wrong answers.

use anyhow::{Result, bail};
use tensormark_hunt::{HuntOptions, HuntReport};

use super::args::HuntArgs;
use super::exit::Exit;
use super::files::SuiteOutput;
use super::site::Site;
use super::{job, print, terminal};
use crate::remote::{Job, Message};

pub fn hunt(args: &HuntArgs) -> Result<Exit> {
    let output = args.output.as_deref().map(|path| SuiteOutput::check(path, None)).transpose()?;
    let report = search(args)?;
    if report.error.is_some() && report.cases == 0 {
        bail!(report.summary());
    }

    let width = terminal::width();
    let findings =
        report.findings.iter().map(|it| format!("{} ({}): {}", it.title(), it.status.name(), it.message));

    let text = print::page([print::paragraphs([report.summary()], width), print::bullets(findings, width)]);
    let saved = match (output, report.to_suite()) {
        (Some(output), Some(suite)) => output.write(&suite),
        (Some(_), None) => {
            terminal::note("With no findings there is no suite to write.");
            Ok(())
        }
        (None, _) => Ok(()),
    };
    terminal::print(&text).and(saved)?;
    Ok(Exit::of_work(report.error.is_none(), report.findings.is_empty()))
}

/// If the hunt is cut short, the report holds what the page had sent by then.
fn search(args: &HuntArgs) -> Result<HuntReport> {
    let (driver, site) = (job::Driver::choose(&args.browser)?, Site::open()?);
    let (bar, mut latest) = (terminal::Bar::new(), None);
    let job = Job::Hunt(HuntOptions { seconds: args.seconds, seed: args.seed });
    let ending = job::drive(job, site, driver, args.browser.port, |message| match message {
        Message::Hunting(report) => {
            bar.show(report.elapsed_s / args.seconds, &report.summary());
            latest = Some(*report);
            None
        }
        Message::Hunted(report) => Some(*report),
        _ => None,
    });
    ending.or_else(|error| match latest {
        Some(report) => Ok(HuntReport { error: Some(error.to_string()), ..report }),
        None => Err(error),
    })
}
