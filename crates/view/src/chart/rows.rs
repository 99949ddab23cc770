//! What several charts take from a report's rows.

use tensormark_report::stats::Interval;
use tensormark_report::{ReportView, Row, Status};
use tensormark_suite::CaseSpec;

use super::Style;

/// A legend's entries for the contenders that `is_drawn` picks.
pub(super) fn keys(view: ReportView, is_drawn: &dyn Fn(usize) -> bool) -> Vec<(Option<Style>, String)> {
    let names = view.report.contenders();
    let drawn = view.contenders().filter(|&place| is_drawn(place));
    drawn.map(|place| (Some(Style::series(place)), names[place].clone())).collect()
}

/// The median time with its bounds. Charts take times from here alone, so that no wrong result has one.
pub(super) fn time_ns(row: Row) -> Option<Interval> {
    let result = row.result();
    let estimate =
        result.median_ns.filter(|&ns| result.status == Status::Ok && ns > 0.0 && ns.is_finite())?;
    Some(result.time_ns?.around(estimate))
}

/// Equal for cases that do the same work, whatever they are called and however often they count.
pub(super) fn identity(case: &CaseSpec) -> String {
    serde_json::to_string(&CaseSpec { name: None, count: None, ..case.clone() }).unwrap_or_default()
}

/// The indices that share each key, in order of first appearance.
pub(super) fn groups(keys: &mut dyn Iterator<Item = Option<String>>) -> Vec<Vec<usize>> {
    let mut places = std::collections::HashMap::<String, usize>::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, key) in keys.enumerate().filter_map(|(index, key)| Some((index, key?))) {
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), Vec::new());
        groups[place].push(index);
    }
    groups
}
