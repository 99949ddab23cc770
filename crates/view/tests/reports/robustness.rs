//! Seeded mutations of real files: whatever is read, nothing panics and nothing changes on a round trip.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tensormark_report::{Report, ReportView, Status};
use tensormark_suite::{Dims, Format, Plan, Suite, presets};
use tensormark_testing::scripted_host::{Noise, ScriptedHost};
use tensormark_view::export::Export;
use tensormark_view::table::TextTable;

use crate::exports::hostile_report;

fn odd_value() -> impl Strategy<Value = Value> {
    let numbers = [0, 1, 2, 3, 7, 1 << 20, 1 << 29, 1 << 32, i64::MAX, -1, i64::MIN].map(Value::from);
    let others =
        [json!(u64::MAX), json!(0.5), json!(1e308), json!(-1e308), json!("inf"), json!("nan"), json!("n")];
    let shapes =
        [json!(""), json!(null), json!(true), json!([]), json!([1]), json!([[1, 2], [3, 4]]), json!({})];
    prop::sample::select([&numbers[..], &others, &shapes].concat())
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().take(3).enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

fn mutated(mut value: Value, changes: Vec<(Index, Value)>) -> String {
    for (place, odd) in changes {
        let mut all = Vec::new();
        pointers(&value, String::new(), &mut all);
        *value.pointer_mut(place.get::<String>(&all)).unwrap() = odd;
    }
    value.to_string()
}

fn changes() -> impl Strategy<Value = Vec<(Index, Value)>> {
    prop::collection::vec((any::<Index>(), odd_value()), 1..3)
}

thread_local! {
    static SUITES: Vec<Value> = presets::all().iter().map(|preset| {
        let mut suite = Plan::parse(preset.text, Format::Toml).unwrap().suite;
        suite.cases.truncate(3);
        serde_json::to_value(suite).unwrap()
    }).collect();
    static REPORT: Value = {
        let mut report = hostile_report();

        report.cases.iter_mut().for_each(|case| case.results[1].comparison = None);
        serde_json::to_value(report).unwrap()
    };
}

proptest! {
    #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_suite_is_refused_or_round_trips_and_runs(preset: Index, changes in changes()) {
        let text = mutated(SUITES.with(|suites| preset.get(suites).clone()), changes);
        let Ok(suite) = Suite::parse(&text, Format::Json) else { return Ok(()) };
        let as_toml = suite.to_text(Format::Toml);
        let Ok(mut plan) = suite.plan() else { return Ok(()) };
        prop_assert_eq!(&Suite::parse(&as_toml, Format::Toml).unwrap(), &suite);
        prop_assert_eq!(&Suite::parse(&suite.to_text(Format::Json), Format::Json).unwrap(), &suite);

        plan.cases.truncate(1);
        let report = ScriptedHost::new(0, Noise { per_batch: 0.0, ..Noise::QUIET }, |_, name| 1e8 * name.len() as f64).run(&plan);
        prop_assert!(report.complete && report.rows().all(|row| row.result().status != Status::Cancelled));
    }

    #[test]
    fn a_report_is_refused_or_can_be_shown_every_way(changes in changes()) {
        let Ok(report) = Report::parse(&mutated(REPORT.with(Value::clone), changes)) else { return Ok(()) };
        prop_assert_eq!(&Report::parse(str::from_utf8(&Export::Json.write(&report)).unwrap()).unwrap(), &report);
        drop(TextTable::of_totals(ReportView::new(&report, 1)));
        for export in Export::ALL {
            prop_assert!(!export.write(&report).is_empty());
        }
    }

    #[test]
    fn a_pasted_shape_is_refused_or_reads_back(text in r"(torch\.Size)?[(\[]{0,2}[0-9nxX×*, _é.+-]{0,12}[)\]]{0,2}") {
        if let Ok(dims) = text.parse::<Dims>() {
            prop_assert_eq!(dims.to_string().parse(), Ok(dims));
        }
    }
}
