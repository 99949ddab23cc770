//! Whether a case's intervals depend on where it stands in its suite.

use tensormark_report::stats::Interval;
use tensormark_report::{ContenderResult, Report};
use tensormark_suite::{CaseSpec, Dims, Engine, OpKind, Suite};

use crate::kernels;

type IntervalOf = fn(&ContenderResult) -> Option<Interval>;

/// Small and large, since the browser inlines by whichever it meets first.
fn pointwise(seed: u64) -> impl Iterator<Item = CaseSpec> {
    let sizes = [8_192, 400_000].map(|size| size + 64 * (seed as usize % 50));
    let case =
        |op, size| CaseSpec { op, inputs: vec![Dims::from(&[size][..]).into()], ..CaseSpec::default() };
    sizes.into_iter().flat_map(move |size| [OpKind::Relu, OpKind::Silu].map(|op| case(op, size)))
}

pub fn measure(tables: u64, first_seed: u64) {
    let mut pairs = Vec::new();
    for seed in first_seed..first_seed + tables {
        let cases = pointwise(seed).chain(kernels::table(seed, Engine::BurnFlex)).collect();
        let mut suite = Suite { cases, ..Suite::default() };
        let forward = crate::run(&suite, &[]).0;
        suite.cases.reverse();
        let mut backward = crate::run(&suite, &[]).0;
        backward.cases.reverse();
        let results = |report: Report| {
            let rows = report.cases.into_iter();
            rows.flat_map(|case| case.results.into_iter().map(move |result| (case.name.clone(), result)))
        };
        pairs.extend(results(forward).zip(results(backward)).map(|((name, a), (_, b))| (name, a, b)));
    }
    let intervals: [(&str, IntervalOf); 2] =
        [("ratios", |result| result.ratio), ("times", |result| result.time_ns)];
    for (what, interval) in intervals {
        let (mut overlapping, mut all) = (0, 0);
        for (name, a, b) in &pairs {
            let Some((ours, theirs)) = interval(a).zip(interval(b)) else { continue };
            let overlaps = ours.lower <= theirs.upper && theirs.lower <= ours.upper;
            (overlapping, all) = (overlapping + usize::from(overlaps), all + 1);
            if !overlaps {
                println!("  {} on {name}: {:.4} and {:.4}", a.contender, ours.estimate, theirs.estimate);
            }
        }
        println!("the intervals of {what} overlap in {overlapping} of {all} rows");
    }
}
