//! Other ways to time the very same worker modules.

use std::fs;

use serde_json::{Value, from_value, json};
use tensormark_protocol::Task;
use tensormark_report::stats::{Verdict, quantile};

use crate::support::{Family, Page, Server, repository};
use crate::verdicts;

#[derive(clap::Args)]
pub struct Options {
    /// Of ten rows each, taking the engines in turn.
    #[arg(long, default_value_t = 3)]
    tables: u64,
    #[arg(long, default_value_t = 1000)]
    seed: u64,
}

#[derive(serde::Deserialize)]
struct Tinybench {
    seconds: f64,
    disjoint: bool,
}

/// Needs `npm ci`, for tinybench.
pub fn measure(options: &Options) {
    let site = crate::support::copy_of_site();
    site.write("index.html", "<!doctype html><title>peers</title>");
    site.write("peers.js", include_str!("peers.js"));
    site.write("tinybench.js", fs::read(repository().join("node_modules/tinybench/dist/index.js")).unwrap());
    let server = Server::isolated(site.path(""));

    let (mut errors, mut theirs, mut ours) = (Vec::new(), Vec::<Tinybench>::new(), Vec::new());
    for seed in options.seed..options.seed + options.tables {
        let plan = verdicts::suite(seed, 0.0).plan().unwrap();
        let (report, _) = crate::run(&plan.suite, &[]);
        let page = Page::open(Family::Chromium, &server.url);
        for (case, row) in plan.cases.iter().zip(&report.cases) {
            let task = Task { case: case.clone(), contender: plan.contenders[0].clone(), seed: 0 };
            let median_ns = row.results[0].median_ns.unwrap();
            let call = |function: &str| -> Value {
                let body =
                    "return import('./peers.js').then((peers) => peers[arguments[0]](...arguments[1]))";
                page.script(body, &[function.into(), json!([task.contender.engine, task, median_ns])])
            };
            errors.push(median_ns / call("bareLoop").as_f64().unwrap() - 1.0);
            theirs.push(from_value(call("tinybench")).unwrap());
            println!("{} {}: {:+.1}%", task.contender.engine, row.name, 100.0 * errors[errors.len() - 1]);
            ours.push((report.elapsed_s / plan.cases.len() as f64, row.results[1].verdict));
        }
    }

    let rows = errors.len();
    println!(
        "our time over a bare loop's: {} of {rows} within 3%; median {:+.1}%, from {:+.1}% to {:+.1}%",
        errors.iter().filter(|error| error.abs() <= 0.03).count(),
        100.0 * quantile(errors.clone(), 0.5),
        100.0 * quantile(errors.clone(), 0.0),
        100.0 * quantile(errors, 1.0),
    );
    println!(
        "identical code, tinybench: {} of {rows} with disjoint margins, {:.2} s each",
        theirs.iter().filter(|it| it.disjoint).count(),
        theirs.iter().map(|it| it.seconds).sum::<f64>() / rows as f64,
    );
    println!(
        "identical code, tensormark: {} of {rows} called different, {:.2} s each",
        ours.iter().filter(|it| matches!(it.1, Some(Verdict::Faster | Verdict::Slower))).count(),
        ours.iter().map(|it| it.0).sum::<f64>() / rows as f64,
    );
}
