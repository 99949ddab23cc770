//! A run's answer in one sentence.

use std::collections::BTreeMap;

use tensormark_report::{CaseReport, ContenderResult, Report, Standing, Status};

use super::{counted, duration, label, list, total_label};
use crate::calibrate::Calibration;

/// It names a winner only where every rival was shown to be slower. For a workload it follows the total.
pub fn answer(report: &Report) -> String {
    const UNOPTIMIZED: &str = "The browser did not optimize the code, so these times do not hold elsewhere. ";
    let caveat = if report.is_unoptimized() { UNOPTIMIZED } else { "" };
    format!("{caveat}{}", sentence(report))
}

fn sentence(report: &Report) -> String {
    if let Some(calibration) = Calibration::of(report) {
        return calibration.sentence();
    }
    let lead = match report.is_workload() && report.suite.contenders.len() > 1 {
        _ if report.answers_only => right_answers,
        true => total,
        false => cases,
    };
    let nothing = if report.answers_only { "nothing has been checked" } else { "nothing has been measured" };
    let clauses = [lead(report), faults(report), not_run(report), stability(report)].concat();
    let sentence = if clauses.is_empty() { nothing.into() } else { clauses.join("; ") };
    match report.complete {
        true => capitalized(sentence, report) + ".",
        false => format!("Unfinished: {sentence}."),
    }
}

/// A contender's name keeps its spelling.
fn capitalized(mut sentence: String, report: &Report) -> String {
    let starts_with_name = report.contenders().iter().any(|name| sentence.starts_with(&format!("{name} ")));
    if let Some(first) = sentence.get_mut(..1).filter(|_| !starts_with_name) {
        first.make_ascii_uppercase();
    }
    sentence
}

fn right_answers(report: &Report) -> Vec<String> {
    let statuses = || report.rows().map(|row| row.result().status);
    let right = statuses().filter(|&status| status == Status::Ok).count();
    Vec::from_iter(match (right, statuses().filter(|status| status.has_run()).count()) {
        (_, 0) => None,
        (0, _) => Some("no answer was shown to be right".into()),
        (1, 1) => Some("the one answer is right".into()),
        (1, all) => Some(format!("1 of {all} answers is right")),
        (right, all) if right == all => Some(format!("all {all} answers are right")),
        (right, all) => Some(format!("{right} of {all} answers are right")),
    })
}

fn total(report: &Report) -> Vec<String> {
    if !report.rows().any(|row| row.result().status == Status::Ok) {
        return Vec::new();
    }
    let name = |place: usize| total_label(report, place);
    let no_verdict = |why: &str| format!("the total has no verdict, since {why}");
    vec![match report.total_standing() {
        Standing::Unfinished => {
            let done = report.cases.iter().filter(|case| case.standing() != Standing::Unfinished).count();
            format!("there is no total, with {done} of {} done", counted(report.cases.len(), "case"))
        }
        Standing::Nobody => no_verdict("no contender was shown to be right in every case"),
        Standing::OnlyOneThatRan(only) => {
            no_verdict(&format!("{} is the only one that ran every case", name(only)))
        }
        Standing::OnlyRightOne(only) => {
            no_verdict(&format!("{} is the only right one in every case", name(only)))
        }
        Standing::UnlikeWork if report.suite.is_whole() => no_verdict("the contenders do unlike work"),
        Standing::UnlikeWork => no_verdict("it leaves out part of the model"),
        standing @ (Standing::Winner(_) | Standing::NoSingleWinner) => {
            return ranking(report, standing.winner());
        }
    }]
}

fn ranking(report: &Report, winner: Option<usize>) -> Vec<String> {
    let name = |place: usize| total_label(report, place);
    let time = |place: usize| report.totals[place].total_ns;
    let (mut whole, partial): (Vec<_>, Vec<_>) =
        (0..report.totals.len()).partition(|&place| report.has_whole_total(place));
    whole.sort_by(|&a, &b| time(a).total_cmp(&time(b)));
    let leader = winner.unwrap_or(whole[0]);
    let others = whole.iter().filter(|&&place| place != leader);
    let others: Vec<_> =
        others.map(|&place| format!("{} for {}", duration(time(place)), name(place))).collect();
    let times = format!("at {} against {}", duration(time(leader)), list(&others));
    let lead = match winner {
        Some(_) => format!("{} is fastest in total, {times}", name(leader)),
        None => format!("{} has the lowest total, {times}, but was not shown to be fastest", name(leader)),
    };
    let partial: Vec<_> = partial.into_iter().map(name).collect();
    let rest = (!partial.is_empty()).then(|| format!("there is no whole total for {}", list(&partial)));
    [lead].into_iter().chain(rest).collect()
}

fn cases(report: &Report) -> Vec<String> {
    let standings: Vec<_> = report.cases.iter().map(|case| (case, case.standing())).collect();
    let count = |wanted| standings.iter().filter(|&&(_, standing)| standing == wanted).count();
    let of_cases = |count: usize| match (count, report.cases.len()) {
        (1, 1) => "the one case".to_string(),
        (count, all) if count == all => format!("all {all} cases"),
        (count, all) => format!("{count} of {all} cases"),
    };
    let mut clauses = Vec::new();

    let open = count(Standing::NoSingleWinner);
    match by_contender(&standings, Standing::Winner).split_first() {
        Some(((leader, wins), others)) => {
            let mut parts = vec![format!("{leader} is fastest in {}", of_cases(*wins))];
            parts.extend(others.iter().map(|(name, wins)| format!("{name} in {wins}")));
            let ties = (open > 0).then(|| format!(", with no single winner in {open}"));
            clauses.push(list(&parts) + &ties.unwrap_or_default());
        }
        None => clauses.extend((open > 0).then(|| "no contender was shown to be fastest".into())),
    }
    for (name, cases) in by_contender(&standings, Standing::OnlyOneThatRan) {
        clauses.push(format!("{name} is right in {}, where it is the only one that ran", of_cases(cases)));
    }
    for (name, cases) in by_contender(&standings, Standing::OnlyRightOne) {
        clauses.push(format!("{name} is the only right one in {}", of_cases(cases)));
    }
    let unlike = count(Standing::UnlikeWork);
    clauses.extend((unlike > 0).then(|| format!("unlike work has no verdict in {}", of_cases(unlike))));
    if clauses.is_empty() && report.rows().any(|row| row.result().status == Status::Ok) {
        clauses.push("no case is done".into());
    }
    clauses
}

/// How many cases give each contender this standing.
fn by_contender(standings: &[(&CaseReport, Standing)], kind: fn(usize) -> Standing) -> Vec<(String, usize)> {
    count_by_label(standings.iter().filter_map(|&(case, standing)| {
        (0..case.results.len()).find(|&place| kind(place) == standing).map(|place| &case.results[place])
    }))
}

/// Most first.
fn count_by_label<'a>(results: impl Iterator<Item = &'a ContenderResult>) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::<String, usize>::new();
    results.for_each(|result| *counts.entry(label(result)).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    counts
}

fn faults(report: &Report) -> Vec<String> {
    let kinds = [
        (Status::Wrong, "is wrong"),
        (Status::Crashed, "crashed"),
        (Status::TimedOut, "timed out"),
        (Status::Unchecked, "is unchecked"),
    ];
    let mut clauses = Vec::new();
    for place in 0..report.suite.contenders.len() {
        for (status, verb) in kinds {
            let results = report.cases.iter().map(|case| &case.results[place]);
            let counts = count_by_label(results.filter(|result| result.status == status));
            clauses.extend(
                counts.iter().map(|(name, count)| format!("{name} {verb} in {}", counted(*count, "case"))),
            );
        }
    }
    clauses
}

fn not_run(report: &Report) -> Vec<String> {
    let is_lost = |case: &&CaseReport| case.results.iter().any(|result| result.status == Status::NotRun);
    let count = report.cases.iter().filter(is_lost).count();
    Vec::from_iter((count > 0).then(|| format!("{} could not be run", counted(count, "case"))))
}

fn stability(report: &Report) -> Vec<String> {
    let trials = || report.stability.iter();
    let passed = trials().filter(|trial| trial.passed).count();
    let judged = passed + trials().filter(|trial| trial.is_failure()).count();
    let unchecked = trials().filter(|trial| trial.status == Status::Unchecked).count();
    let judged = (judged > 0).then(|| format!("{passed} of {} passed", counted(judged, "stability run")));
    let unchecked =
        (unchecked > 0).then(|| format!("{} went unchecked", counted(unchecked, "stability run")));
    judged.into_iter().chain(unchecked).collect()
}
