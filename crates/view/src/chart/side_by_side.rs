//! Two runs beside each other. They were not interleaved, so there are ratios and no verdicts.

use tensormark_report::Report;
use tensormark_report::Row;
use tensormark_suite::{Contender, ContenderSpec};

use super::rows::{groups, identity, time_ns};
use crate::table::TextTable;
use crate::words;

#[derive(Clone, Debug, PartialEq)]
pub struct Pairing {
    /// The rows that both runs have.
    pub rows: TextTable,
    /// Of the environments and the settings.
    pub differences: TextTable,
    /// Sentences that name what only one run has.
    pub unmatched: Vec<String>,
    /// Sentences that say why the times do not compare, or are missing.
    pub caveats: Vec<String>,
}

/// Matches cases by their work and contenders by their engine, precision and build, whatever their names.
pub fn pair(a: &Report, b: &Report) -> Pairing {
    let case_keys = |report: &Report| report.cases.iter().map(|case| identity(&case.case)).collect();
    let contender_keys = |report: &Report| report.suite.contenders.iter().map(contender_identity).collect();
    let (cases, contenders) =
        (matches(case_keys(a), case_keys(b)), matches(contender_keys(a), contender_keys(b)));

    let unit = crate::table::time_unit(a);
    let name = |a: &str, b: &str| if a == b { a.to_string() } else { format!("{a} (B: {b})") };
    let time = |row: Row| time_ns(row).map_or(words::kind(row).into(), |it| unit.number(it.estimate));
    let mut rows = Vec::new();
    for &(case_a, case_b) in &cases {
        for &(contender_a, contender_b) in &contenders {
            let a = Row { view: a.view(), case: &a.cases[case_a], contender: contender_a };
            let b = Row { view: b.view(), case: &b.cases[case_b], contender: contender_b };
            let ratio =
                time_ns(a).zip(time_ns(b)).map(|(a, b)| words::significant(b.estimate / a.estimate, 3));
            let contender = name(&words::label(a.result()), &words::label(b.result()));
            rows.push(vec![
                name(&a.case.name, &b.case.name),
                contender,
                time(a),
                time(b),
                ratio.unwrap_or_default(),
            ]);
        }
    }
    let [time_a, time_b] = ["A", "B"].map(|side| format!("{side} ({})", unit.symbol));
    let headers =
        [("Case", false), ("Contender", false), (&*time_a, true), (&*time_b, true), ("B over A", true)];

    let mut unmatched = Vec::new();
    for (side, label, report) in [(0, "A", a), (1, "B", b)] {
        let case_names = report.cases.iter().map(|case| case.name.clone()).collect();
        for (noun, mut names, pairs) in
            [("case", case_names, &cases), ("contender", report.contenders(), &contenders)]
        {
            let matched: std::collections::HashSet<usize> =
                pairs.iter().map(|&(a, b)| [a, b][side]).collect();
            names = names
                .into_iter()
                .enumerate()
                .filter(|(at, _)| !matched.contains(at))
                .map(|it| it.1)
                .collect();
            if !names.is_empty() {
                unmatched.push(format!(
                    "Only {label} has {}: {}.",
                    words::counted(names.len(), noun),
                    words::list(&names)
                ));
            }
        }
    }
    Pairing {
        rows: TextTable::new(&headers, rows.into_iter()),
        differences: differences(a, b),
        unmatched,
        caveats: caveats(a, b),
    }
}

fn caveats(a: &Report, b: &Report) -> Vec<String> {
    const METHODS_DIFFER: &str = "The two runs were timed by different methods, which alone can move a time. Run \
                                  the older one's suite again before you read these ratios as a change.";
    let checks = [("A", a), ("B", b)].into_iter().filter(|(_, report)| report.answers_only);
    let mut caveats: Vec<_> =
        checks.map(|(side, _)| format!("{side} only checked answers, so it has no times.")).collect();
    if caveats.is_empty() && a.method != b.method {
        caveats.push(METHODS_DIFFER.into());
    }
    caveats
}

fn contender_identity(spec: &ContenderSpec) -> String {
    let resolved = spec.resolve().as_ref().map_or_else(|_| spec.clone(), Contender::to_spec);
    resolved.default_name()
}

/// Pairs of indices with equal keys. Repeats of a key pair up in order.
fn matches(a: Vec<String>, b: Vec<String>) -> Vec<(usize, usize)> {
    let in_a = a.len();
    let mut pairs = Vec::new();
    for group in groups(&mut a.into_iter().chain(b).map(Some)) {
        let (from_a, from_b) = group.split_at(group.partition_point(|&index| index < in_a));
        pairs.extend(from_a.iter().zip(from_b).map(|(&a, &b)| (a, b - in_a)));
    }
    pairs
}

fn differences(a: &Report, b: &Report) -> TextTable {
    let conditions = |report: &Report| {
        let mut facts = words::conditions(report);
        let warnings: Vec<&str> = report.warnings.iter().map(|warning| &*warning.code).collect();
        facts.push(("Seed".into(), report.suite.seed.to_string()));
        facts.extend((!warnings.is_empty()).then(|| ("Warnings".into(), warnings.join(", "))));
        facts
    };
    let (a, b) = (conditions(a), conditions(b));
    let value = |facts: &[(String, String)], label: &str| {
        facts.iter().find(|(it, _)| it == label).map_or("none".into(), |(_, value)| value.clone())
    };
    let only_in_b = b.iter().filter(|(label, _)| a.iter().all(|(it, _)| it != label));
    let rows =
        a.iter().chain(only_in_b).map(|(label, _)| vec![label.clone(), value(&a, label), value(&b, label)]);
    TextTable::new(
        &[("What differed", false), ("A", false), ("B", false)],
        rows.filter(|row| row[1] != row[2]),
    )
}
