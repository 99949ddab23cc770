//! Each chart says what the samples say, and no more.

use tensormark_protocol::{Ceilings, Curves};
use tensormark_report::{ContenderResult, Report, StabilityResult, Status};
use tensormark_suite::{Number, Scenario, StabilityTestConfig};
use tensormark_view::chart::samples::{self, Series};
use tensormark_view::chart::stability::{Curve, trials};
use tensormark_view::chart::sweep::{Rate, WinnerChange, ceilings, sweeps};
use tensormark_view::chart::trade_off::{pareto_front, parse_budget, trade_offs};
use tensormark_view::chart::{Chart, Mark, Point, Stroke, facts, forest, totals};

use crate::reports::{ABC, forest_of, labels, layers, lossy, report, spots, timed, wrong};

pub const SWEEP: &str =
    "cases = [{ name = 's', op = 'matmul', inputs = [['n', 32], [32, 32]], sweep = { n = [8, 1, 2, 4] } }]";

#[test]
fn faster_lies_left_of_slower_and_the_mean_names_what_it_leaves_out() {
    let results = vec![[timed(1.0), timed(0.5), timed(3.0)], [timed(8.0), timed(1.0), wrong()]];
    let report = report(ABC, &layers(&["x", "y"]), results);
    let view = report.view();
    let chart = forest_of(view, 900.0).unwrap();
    assert_eq!(spots(&chart), ["b on x", "c on x", "b on y"]);
    assert!([2, 0, 1].map(|index| chart.spots[index].at.0).is_sorted());
    assert!(labels(&chart).contains(&"wrong") && chart.spots[0].text.contains("2.000× faster"));
    let means = forest::geometric_means(view).rows;
    assert!(means[0][1].starts_with("0.250") && means[1][1].starts_with("3.000"));
    assert_eq!([&means[0][2], &means[1][2]], ["", "y"]);
}

#[test]
fn a_wrong_result_has_no_speed_even_if_its_file_gives_it_one() {
    let mut report =
        report(ABC, SWEEP, vec![[lossy(2.0, 99.0, 9), lossy(3.0, 99.0, 9), lossy(1.0, 120.0, 1)]; 4]);
    for case in &mut report.cases {
        (case.results[2].status, case.results[2].first_call_ns) = (Status::Wrong, Some(1.0));
    }
    let view = report.view();
    let (sweep, trade_off) = (&sweeps(&report)[0], &trade_offs(&report)[0]);
    let charts = [
        forest_of(view, 900.0).unwrap(),
        sweep.chart(view, Rate::Arithmetic, 900.0),
        trade_off.chart(Some(0.01), 900.0),
    ];
    for chart in charts {
        assert!(
            !chart.spots.is_empty() && !spots(&chart).iter().any(|spot| spot.starts_with('c')),
            "{}",
            chart.title
        );
    }
    assert_eq!(sweep.summary(), "No size has a single winner.");
    assert!(totals::chart(view, 900.0).is_none());
    assert_eq!(trade_off.advice(0.01), "Fastest within 1% error: a (2.00 ms). Smallest: a and b (9 B).");
    let row = report.rows().nth(2).unwrap();
    assert!(Series::of_row(row).is_empty() && samples::first_call(row, 300.0).is_none());
    assert!(facts::of_row(row).iter().all(|list| list.title != "Time"));
}

#[test]
fn the_winner_changes_only_between_sizes_that_have_one() {
    // For n = 8, 1, 2 and 4. At 2, a and b tie.
    let times = [[2.0, 1.0, 9.0], [1.0, 2.0, 9.0], [1.0, 1.0, 9.0], [2.0, 1.0, 9.0]];
    let mut report = report(ABC, SWEEP, times.map(|row| row.map(timed)).into());
    report.environment.ceilings = Some(Ceilings { gflop_per_s: 40.0, gb_per_s: 12.5 });
    let sweep = &sweeps(&report)[0];
    assert_eq!(sweep.winner_changes(), [WinnerChange { sizes: (1, 4), contenders: (0, 1) }]);
    assert_eq!(sweep.summary(), "The winner changes from a to b between n = 1 and 4.");

    let [arithmetic, memory] =
        [Rate::Arithmetic, Rate::Memory].map(|rate| sweep.chart(report.view(), rate, 600.0));
    assert!(labels(&arithmetic).contains(&"f32 arithmetic ceiling: 40.0 GFLOP/s"));
    assert!(labels(&memory).contains(&"memory ceiling: 12.5 GB/s"));
    // 2 × 32 × 32 operations, and 1,000 bytes, in a millisecond.
    assert!(arithmetic.spots[0].text.starts_with("a at n = 1\n0.00204"));
    assert!(memory.spots[0].text.starts_with("a at n = 1\n0.000999"));

    report.cases[1].results[2].status = Status::Cancelled;
    assert_eq!(sweeps(&report)[0].summary(), "b is fastest at 2 of 4 sizes; the rest have no single winner.");
}

#[test]
fn a_ceiling_that_the_results_exceed_is_left_out() {
    // The largest size reaches 16.4 GFLOP/s and 1 GB/s.
    let mut report = report(ABC, SWEEP, vec![[0.001; 3].map(timed); 4]);
    for (gflop_per_s, gb_per_s, expected) in
        [(17.0, 2.0, [true; 2]), (17.0, 0.5, [true, false]), (14.0, 2.0, [false; 2])]
    {
        report.environment.ceilings = Some(Ceilings { gflop_per_s, gb_per_s });
        let has_ceiling = |rate| {
            labels(&sweeps(&report)[0].chart(report.view(), rate, 600.0))
                .iter()
                .any(|it| it.contains("ceiling"))
        };
        assert_eq!([Rate::Arithmetic, Rate::Memory].map(has_ceiling), expected);
        assert_eq!(ceilings(&report).is_some(), expected[0]);
    }
}

#[test]
fn the_front_and_the_budget_follow_time_error_and_bytes() {
    let report = report(
        ABC,
        &layers(&["x"]),
        vec![[lossy(2.0, 140.0, 4000), lossy(9.0, 70.0, 2000), lossy(1.0, 46.0, 1100)]],
    );
    let group = &trade_offs(&report)[0];
    assert_eq!(pareto_front(&group.choices()).iter().map(|it| &it.name).collect::<Vec<_>>(), ["c", "a"]);
    let advice = |percent| group.advice(parse_budget(percent).unwrap());
    assert_eq!(advice("1"), "Fastest within 1% error: c (1.00 ms). Smallest: c (1.10 kB).");
    assert_eq!(advice(" 0.1 %"), "Fastest within 0.1% error: a (2.00 ms). Smallest: b (2.00 kB).");
    assert_eq!(advice("0"), "Nothing is within 0% error.");
    assert!(["", "-1", "nan", "inf", "1,5"].iter().all(|text| parse_budget(text).is_err()));

    let radius = |mark: &Mark| if let &Mark::Marker { radius, .. } = mark { Some(radius) } else { None };
    let radii: Vec<f64> = group.chart(None, 600.0).marks.iter().filter_map(radius).collect();
    assert!(((radii[0] / radii[1]).powi(2) - 2.0).abs() < 1e-9);
}

#[test]
fn a_budget_names_no_fastest_without_evidence() {
    let report =
        report(ABC, &layers(&["x"]), vec![[lossy(1.0, 99.0, 4), lossy(1.005, 99.0, 2), lossy(5.0, 99.0, 3)]]);
    assert_eq!(
        trade_offs(&report)[0].advice(0.01),
        "Lowest time within 1% error: a (1.00 ms), not shown to be faster than b. Smallest: b (2 B)."
    );
}

#[test]
fn casts_of_the_same_values_share_a_trade_off() {
    let cast = |shape, to| format!("{{ op = 'cast', inputs = [[{shape}]], to = '{to}' }}");
    let cases = format!("cases = [{}, {}, {}]", cast("8", "f16"), cast("9", "f16"), cast("2, 4", "bf16"));
    let report = report(ABC, &cases, vec![[lossy(1.0, 70.0, 1)]; 3]);
    let groups = trade_offs(&report);
    let names: Vec<_> = groups[0].choices().into_iter().map(|choice| choice.name).collect();
    assert_eq!(
        (groups.len(), groups[0].title(), names),
        (2, "cast 8".into(), vec!["cast to f16 on a".into(), "cast to bf16 on a".into()])
    );
}

#[test]
fn the_stacked_bars_count_every_layer_and_own_up_to_a_gap() {
    let names: Vec<String> = (1..=20).map(|layer| format!("layer {layer}")).collect();
    let cases = layers(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let mut results: Vec<_> = (1..=20).map(|ms| [f64::from(ms); 3].map(timed)).collect();
    results[19][2] = wrong();
    let mut report = report(ABC, &cases, results);
    report.cases[0].case.count = Some(91);
    let chart = totals::chart(report.view(), 900.0).unwrap();
    for expected in ["300 ms", "280 ms, without 1 layer", "1: layer 1 ×91", "12: 9 other layers"] {
        assert!(labels(&chart).contains(&expected), "{expected} in {:?}", labels(&chart));
    }
}

pub fn with_trial(mut report: Report, loss: Vec<f64>) -> Report {
    let loss: Vec<Number> = loss.into_iter().map(Number).collect();
    report.suite.stability = Some(StabilityTestConfig::default());
    report.stability.push(StabilityResult {
        scenario: Scenario::NoisyGradients,
        optimizer: "sgd".into(),
        contender: "b".into(),
        status: Status::Ok,
        passed: false,
        final_loss: loss.last().copied(),
        max_param_magnitude: None,
        nan_count: 0,
        error_message: None,
        curves: Curves { norm: Vec::new(), distance: loss.clone(), loss },
    });
    report
}

#[test]
fn a_long_curve_is_thinned_but_keeps_its_spike_and_ends_at_a_nan() {
    let mut loss = vec![1.0; 10_000];
    (loss[4_321], loss[9_000]) = (50.0, f64::NAN);
    let report = with_trial(report::<0>(ABC, &layers(&["x"]), Vec::new()), loss);
    let chart = trials(&report)[0].chart(report.view(), Curve::Loss, 400.0);
    let curve = line(&chart, Stroke::Thick);
    assert!(curve.len() < 500 && curve.iter().any(|point| point.1 < curve[0].1 - 100.0));
    assert_eq!(spots(&chart).last(), Some(&"b at step 8999"));
    assert!(labels(&chart).contains(&"b: failed"));
}

#[test]
fn a_distance_at_its_limit_lies_on_the_dashed_line() {
    // `b` is in f16, whose epsilon is 2^-10.
    let at_limit = (0..=50).map(|step| f64::from(step) / 1024.0).collect();
    let report = with_trial(report::<0>(ABC, &layers(&["x"]), Vec::new()), at_limit);
    let chart = trials(&report)[0].chart(report.view(), Curve::Distance, 400.0);
    assert_eq!(line(&chart, Stroke::Dashed), line(&chart, Stroke::Thick));
}

fn line(chart: &Chart, wanted: Stroke) -> &[Point] {
    let found = chart.marks.iter().find_map(|mark| match mark {
        Mark::Line { points, stroke, .. } if *stroke == wanted => Some(points),
        _ => None,
    });
    found.unwrap()
}

#[test]
fn a_comparison_shows_every_field() {
    let unsupported =
        ContenderResult { status: Status::Unsupported, message: Some("no conv3d".into()), ..timed(1.0) };
    let report = report(ABC, &layers(&["x"]), vec![[timed(2.0), timed(1.0), unsupported]]);
    let text = |candidate| {
        let comparison = report.view().comparison(0, candidate).unwrap();
        format!("{:?} {:?}", facts::of_comparison(&comparison), facts::comparison_tables(&comparison))
    };
    let fields = serde_json::to_value(report.view().comparison(0, 1)).unwrap();
    let shown = text(1).to_lowercase().replace("tensor statistics", "tensor_stats");
    assert_eq!(
        fields.as_object().unwrap().keys().filter(|field| shown.contains(&format!("\"{field}\""))).count(),
        16
    );
    assert!(text(1).contains("candidate_faster") && text(1).contains("−1.00 ms"));
    assert!(text(2).contains("incomplete_capture: c, unsupported: no conv3d"));
}
