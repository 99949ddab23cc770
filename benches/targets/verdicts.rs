//! One engine against itself, where the truth is known.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tensormark_report::stats::{Verdict, quantile};
use tensormark_report::{ContenderResult, Report};
use tensormark_suite::{ContenderSpec, Engine, Suite};
use tensormark_view::export::Export;
use tensormark_view::words;

use crate::kernels;
use crate::support::{Family, Server};

#[derive(clap::Args)]
pub struct Options {
    /// In percent. Each runs on the same tables, so the baselines are separate launches of one thing.
    #[arg(long, value_delimiter = ',', default_value = "0,25,5,3")]
    handicaps: Vec<f64>,
    /// Of ten rows each, taking the engines in turn.
    #[arg(long, default_value_t = 6)]
    tables: u64,
    /// The first table's. Another seed gives other shapes.
    #[arg(long, default_value_t = 1000)]
    seed: u64,
    /// As for `tensormark run`.
    #[arg(long, default_value = "chromium")]
    browser: String,
    /// Keep one core busy meanwhile.
    #[arg(long)]
    busy: bool,
    /// Run on the page, from a host that gives no isolation and no service worker.
    #[arg(long)]
    unisolated: bool,
    /// Another CLI, such as an earlier release's, to run each table in turn with ours.
    #[arg(long)]
    beside: Option<PathBuf>,
    /// A folder for the reports.
    #[arg(long)]
    keep: Option<PathBuf>,
}

pub fn suite(seed: u64, handicap_percent: f64) -> Suite {
    let engine = Engine::BUILT_IN[seed as usize % Engine::BUILT_IN.len()];
    let handicapped = ContenderSpec { handicap_percent: Some(handicap_percent), ..engine.into() };
    Suite {
        contenders: vec![engine.into(), handicapped],
        cases: kernels::table(seed, engine),
        ..Suite::default()
    }
}

pub fn measure(options: &Options) {
    let busy = AtomicBool::new(options.busy);
    let launches: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| (0u64..).map(std::hint::black_box).take_while(|_| busy.load(Relaxed)).count());
        let launches =
            scope.spawn(|| options.handicaps.iter().map(|&it| launch(options, it)).collect()).join();
        busy.store(false, Relaxed);
        launches.unwrap()
    });
    let medians = |reports: &[Report]| results(reports, 0).filter_map(|it| it.median_ns).collect::<Vec<_>>();
    let first = medians(&launches[0]);
    println!(
        "kernels took {} to {}",
        words::duration(quantile(first.clone(), 0.0)),
        words::duration(quantile(first, 1.0))
    );
    let gaps: Vec<f64> = (launches.windows(2))
        .flat_map(|pair| medians(&pair[0]).into_iter().zip(medians(&pair[1])))
        .map(|(a, b)| a.max(b) / a.min(b) - 1.0)
        .collect();
    if !gaps.is_empty() {
        let close = gaps.iter().filter(|&&gap| gap <= 0.03).count();
        println!("medians of separate launches: {close} of {} within 3%", gaps.len());
    }
}

fn results(reports: &[Report], contender: usize) -> impl Iterator<Item = &ContenderResult> {
    reports.iter().flat_map(|report| &report.cases).map(move |case| &case.results[contender])
}

fn run_unisolated(suite: &Suite, browser: &str) -> (Report, f64) {
    let (site, start) = (crate::support::copy_of_site(), Instant::now());
    std::fs::remove_file(site.path("service-worker.js")).unwrap();
    let family = Family::named(browser.as_ref()).expect("chromium or firefox");
    (crate::page::report_of(suite, &Server::plain(site.path("")), family), start.elapsed().as_secs_f64())
}

fn launch(options: &Options, handicap: f64) -> Vec<Report> {
    let flags = ["--browser", &options.browser];
    let run = |seed| {
        let (report, seconds) = match options.unisolated {
            true => run_unisolated(&suite(seed, handicap), &options.browser),
            false => crate::run(&suite(seed, handicap), &flags),
        };
        if let Some(folder) = &options.keep {
            std::fs::write(folder.join(format!("{handicap}-{seed}.json")), Export::Json.write(&report))
                .unwrap();
        }
        let other =
            options.beside.as_ref().map(|program| crate::run_with(program, &suite(seed, handicap), &flags));
        ((report, seconds), other)
    };
    let (ours, others): (Vec<_>, Vec<_>) = (options.seed..options.seed + options.tables).map(run).unzip();
    if let Some(others) = others.into_iter().collect() {
        summarize("the other CLI", handicap, others);
    }
    summarize("ours", handicap, ours)
}

fn summarize(whose: &str, handicap: f64, runs: Vec<(Report, f64)>) -> Vec<Report> {
    let (reports, seconds): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
    let rows = results(&reports, 1).count();
    let called = |verdict| results(&reports, 1).filter(|result| result.verdict == Some(verdict)).count();
    let truth = 1.0 + handicap / 100.0;
    println!(
        "{whose}, handicap {handicap}%, {rows} rows, tick {}: {} slower, {} faster, {} equivalent, {} undecided; \
         {} intervals hold the truth; {:.2} s per row ({:.2} with the browser's start)",
        words::duration(reports[0].environment.clock_tick_ns),
        called(Verdict::Slower),
        called(Verdict::Faster),
        called(Verdict::Equivalent),
        called(Verdict::Undecided),
        results(&reports, 1).filter(|result| result.ratio.is_some_and(|it| it.contains(truth))).count(),
        reports.iter().map(|report| report.elapsed_s).sum::<f64>() / rows as f64,
        seconds.iter().sum::<f64>() / rows as f64,
    );
    reports
}
