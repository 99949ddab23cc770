//! Results in words, the same on the page, in the terminal and in exports.

use std::collections::BTreeMap;

use tensormark_report::stats::{Interval, Verdict};
use tensormark_report::{Environment, Report, Status, Total};

use tensormark_report::numbers::interval_parts;
pub use tensormark_report::numbers::{
    TimeUnit, bytes, counted, duration, interval, list, significant, verdict,
};

pub const TOTALS_CAPTION: &str =
    "A sum of these layers, each timed alone on warm caches. It is not the model's latency.";

/// The answer in one sentence. It names a winner only where every rival was shown to be slower.
pub fn answer(report: &Report) -> String {
    let failures = failures(report);
    let clauses: Vec<_> = winners(report).into_iter().chain(failures).chain(stability(report)).collect();
    if clauses.is_empty() { "Nothing has been measured.".into() } else { clauses.join("; ") + "." }
}

fn winners(report: &Report) -> Option<String> {
    let timed: Vec<_> = report.cases.iter().filter(|case| !case.fastest.is_empty()).collect();
    let of_cases = |count: usize| match (count, report.cases.len()) {
        (1, 1) => "the one case".to_string(),
        (count, all) if count == all => format!("all {all} cases"),
        (count, all) => format!("{count} of {all} cases"),
    };
    if timed.is_empty() {
        return None;
    }
    if let [only] = &report.contenders()[..] {
        return Some(format!("{only} is right in {}", of_cases(timed.len())));
    }
    let mut wins = BTreeMap::<&str, usize>::new();
    for winner in timed.iter().filter_map(|case| Some(&case.results[case.winner()?].contender)) {
        *wins.entry(winner).or_default() += 1;
    }
    let open = timed.len() - wins.values().sum::<usize>();
    let mut wins = Vec::from_iter(wins);
    wins.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let Some(((leader, count), others)) = wins.split_first() else {
        return Some("No contender was shown to be fastest".into());
    };
    let mut parts = vec![format!("{leader} is fastest in {}", of_cases(*count))];
    parts.extend(others.iter().map(|(name, count)| format!("{name} in {count}")));
    let ties = (open > 0).then(|| format!(", with no single winner in {open}"));
    Some(list(&parts) + &ties.unwrap_or_default())
}

fn failures(report: &Report) -> Vec<String> {
    let kinds = [(Status::Wrong, "is wrong"), (Status::Crashed, "crashed"), (Status::TimedOut, "timed out")];
    let mut clauses = Vec::new();
    for (index, name) in report.contenders().iter().enumerate() {
        for (status, verb) in kinds {
            let count = report.cases.iter().filter(|case| case.results[index].status == status).count();
            clauses.extend((count > 0).then(|| format!("{name} {verb} in {}", counted(count, "case"))));
        }
    }
    clauses
}

fn stability(report: &Report) -> Option<String> {
    let passed = report.stability.iter().filter(|trial| trial.passed).count();
    let ran = passed + report.stability.iter().filter(|trial| trial.is_failure()).count();
    (ran > 0).then(|| format!("{passed} of {} passed", counted(ran, "stability run")))
}

/// How many results have each verdict, then each status but ok. Zero counts are left out.
pub fn tally(report: &Report) -> Vec<(&'static str, usize)> {
    let mut counts = BTreeMap::<Result<Verdict, Status>, usize>::new();
    for result in report.cases.iter().flat_map(|case| &case.results) {
        let outcome =
            if result.status == Status::Ok { result.verdict.map(Ok) } else { Some(Err(result.status)) };
        outcome.into_iter().for_each(|outcome| *counts.entry(outcome).or_default() += 1);
    }
    counts
        .into_iter()
        .map(|(outcome, count)| (outcome.map_or_else(Status::name, Verdict::name), count))
        .collect()
}

/// Such as `Against burn-ndarray: 9 faster, 1 undecided.`
pub fn tally_line(report: &Report) -> Option<String> {
    let counts: Vec<_> = tally(report).iter().map(|(word, count)| format!("{count} {word}")).collect();
    let baseline = report.contenders().into_iter().next().filter(|_| !counts.is_empty())?;
    Some(format!("Against {baseline}: {}.", counts.join(", ")))
}

/// How to read the table of results.
pub fn table_caption(report: &Report) -> String {
    format!(
        "Time ratio is this time over the baseline's, so lower is faster; its intervals hold together at 99%. \
         The margin is {}%. ★ marks a sole winner.",
        report.suite.margin_percent
    )
}

/// Such as `52.1 ms (51.0 to 53.2)`.
pub fn total_time(total: &Total) -> String {
    let unit = TimeUnit::fitting(total.total_ns);
    let Some(time) = total.time_ns else { return "none".into() };
    let [estimate, lower, upper] = [total.total_ns, time.lower, time.upper].map(|ns| ns / unit.ns);
    let (estimate, bounds) = interval_parts(Interval { estimate, lower, upper });
    format!("{estimate} {} ({bounds})", unit.symbol)
}

/// The verdict of `report.totals[index]`, or why it has none, naming the layers that it leaves out.
pub fn total_verdict(report: &Report, index: usize) -> String {
    let total = &report.totals[index];
    match total.verdict.zip(total.ratio) {
        Some((word, ratio)) => verdict(word, ratio),
        None if !total.missing.is_empty() => format!("no verdict: leaves out {}", total.missing.join("; ")),
        None if index == 0 => "baseline".into(),
        None => "no verdict: the baseline leaves layers out".into(),
    }
}

/// Label and value pairs that say where a run was made.
pub fn environment(environment: &Environment) -> Vec<(String, String)> {
    let isolation = if environment.cross_origin_isolated { "" } else { "not " };
    let mut facts = vec![
        ("Browser".into(), environment.browser.clone()),
        ("Cores".into(), environment.cores.to_string()),
        ("tensormark".into(), environment.tensormark.clone()),
    ];
    // It is measured only when something is timed.
    if environment.clock_tick_ns > 0.0 {
        let tick = duration(environment.clock_tick_ns);
        facts.push(("Clock tick".into(), format!("{tick}, {isolation}cross-origin isolated")));
    }
    for module in &environment.modules {
        let info = &module.info;
        let simd = info.target_features.iter().any(|feature| feature == "simd128");
        let mut parts: Vec<_> =
            info.crates.iter().map(|(name, version)| format!("{name} {version}")).collect();
        parts.push(if simd { "simd128" } else { "no simd128" }.into());
        parts.extend([format!("opt-level {}", info.opt_level), bytes(module.size_bytes)]);
        parts.extend(info.source.iter().map(|source| format!("from {source}")));
        facts.push((module.name.clone(), parts.join(", ")));
    }
    facts
}
