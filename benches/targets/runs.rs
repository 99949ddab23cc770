//! Whole runs through the CLI.

use std::time::Duration;

use tensormark_report::Status;
use tensormark_report::stats::quantile;
use tensormark_suite::{Format, Suite, presets};
use tensormark_view::table::Column;
use tensormark_view::words;

use crate::support::{Family, Server, dist};
use crate::{kernels, page, renderer_megabytes, run, verdicts};

pub fn rates() {
    let text = "cases = [{ op = 'matmul', inputs = [['n', 'n'], ['n', 'n']], sweep = { n = [512] } }]";
    let (report, _) = run(&Suite::parse(text, Format::Toml).unwrap(), &[]);
    let ceiling = report.environment.ceilings.unwrap().gflop_per_s;
    println!("simd128 multiply-and-add loop: {ceiling:.1} GFLOP/s");
    for row in report.rows() {
        let rate = Column::Gflops.value(row).unwrap();
        println!("{}: {rate:.1} GFLOP/s, {:.0}% of the loop", row.result().contender, 100.0 * rate / ceiling);
    }
}

pub fn presets(names: &[String]) {
    for name in names {
        let suite = Suite::parse(presets::find(name).expect("a preset's name").text, Format::Toml).unwrap();
        let (report, seconds) = run(&suite, &[]);
        let ok = report.rows().filter(|row| row.result().status == Status::Ok).count();
        println!(
            "{name}: {:.1} s, and {:.2} s more for the CLI; {ok} of {} results ok. {}",
            report.elapsed_s,
            seconds - report.elapsed_s,
            report.rows().count(),
            words::answer(&report),
        );
    }
}

pub fn scale(on_page: bool) {
    for repeats in [1, 10] {
        let mut suite = verdicts::suite(1, 25.0);
        let engine = suite.contenders[0].engine;
        suite.cases = (0..3 * repeats).flat_map(|table| kernels::table(table % 3, engine)).collect();
        let (report, resident) = std::thread::scope(|scope| {
            let running = scope.spawn(|| match on_page {
                true => page::report_of(&suite, &Server::isolated(dist()), Family::Chromium),
                false => run(&suite, &[]).0,
            });
            let mut resident = Vec::new();
            while !running.is_finished() {
                resident.push(renderer_megabytes());
                std::thread::sleep(Duration::from_secs(1));
            }
            (running.join().unwrap(), resident)
        });
        let (cases, thirds) = (report.cases.len() as f64, resident.chunks(resident.len().div_ceil(3)));
        let blocks = report.cases.iter().map(|case| case.results[0].samples_ns.len()).sum::<usize>() as f64;
        println!(
            "{cases} cases: {:.2} s and {:.1} blocks per case; the renderer's peak by thirds of the run: {:.0?} MB",
            report.elapsed_s / cases,
            blocks / cases,
            thirds.map(|third| quantile(third.iter().copied(), 1.0)).collect::<Vec<_>>(),
        );
    }
}
