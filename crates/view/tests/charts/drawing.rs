//! Scales, tooltips and SVG text.

use std::collections::HashSet;

use tensormark_suite::limits;
use tensormark_view::chart::{Scale, Style};

use crate::reports::{ABC, forest_of, labels, layers, report, timed};

#[test]
fn a_log_scale_puts_twice_as_fast_and_twice_as_slow_equally_far_from_one() {
    let scale = Scale::log(&[0.5, 8.0]).onto(0.0, 400.0);
    let [half, one, two] = [0.5, 1.0, 2.0].map(|ratio| scale.place(ratio));
    assert!(half > 0.0 && ((one - half) - (two - one)).abs() < 1e-9);
    assert_eq!(scale.ticks(44.0), [0.5, 1.0, 2.0, 5.0]);
    assert_eq!([0.0, f64::NAN, f64::INFINITY].map(|value| scale.place(value)), [0.0, 0.0, 400.0]);
}

#[test]
fn any_range_gets_a_few_distinct_ticks() {
    assert_eq!(Scale::linear(&[0.0, 43.0]).onto(0.0, 220.0).ticks(44.0), [0.0, 10.0, 20.0, 30.0, 40.0]);
    let ends =
        [0.0, 5e-324, 1e-9, 0.97, 1.0, 1.0 + 1e-15, 3.0, 6.0, 1e9, f64::MAX, -1.0, f64::NAN, f64::INFINITY];
    for (a, b) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
        for scale in [Scale::linear(&[a, b]), Scale::log(&[a, b])].map(|scale| scale.onto(0.0, 300.0)) {
            let places: Vec<f64> = scale.ticks(44.0).into_iter().map(|tick| scale.place(tick)).collect();
            assert!((1..=12).contains(&places.len()), "{a} to {b}: {places:?}");
            assert!(places.is_sorted_by(|a, b| a < b), "{a} to {b}: {places:?}");
        }
    }
}

#[test]
fn every_contender_of_the_largest_suite_has_a_style_of_its_own() {
    let styles: HashSet<_> =
        (0..limits::CONTENDERS).map(|index| format!("{:?}", Style::series(index))).collect();
    assert_eq!(styles.len(), limits::CONTENDERS);
}

#[test]
fn a_pointer_or_the_keys_reach_each_point() {
    let report = report(ABC, &layers(&["x"]), vec![[timed(1.0), timed(0.5), timed(2.0)]]);
    let chart = forest_of(report.view(), 900.0).unwrap();
    let (x, y) = chart.spots[1].at;
    assert_eq!((chart.spot_near((x + 5.0, y)), chart.spot_near((x, y + 500.0))), (Some(1), None));
    let moves = [
        (None, "ArrowDown"),
        (Some(0), "ArrowRight"),
        (Some(1), "ArrowRight"),
        (Some(1), "Home"),
        (None, "Tab"),
    ];
    assert_eq!(
        moves.map(|(from, key)| chart.spot_after_key(from, key)),
        [Some(0), Some(1), Some(1), Some(0), None]
    );
}

#[test]
fn a_name_stays_text_and_a_file_needs_no_style_sheet() {
    let report =
        report(ABC, &layers(&["<img src=x onerror=alert(1)> & more"]), vec![[1.0, 0.5, 2.0].map(timed)]);
    let mut chart = forest_of(report.view(), 1200.0).unwrap();
    chart.title = "</title>\0../x".into();
    for svg in [chart.inline_svg(), chart.standalone_svg()] {
        assert!(svg.contains("&lt;img src=x onerror=alert(1)&gt; &amp; more") && !svg.contains("<img"));
    }
    let file = chart.standalone_svg();
    assert!(file.contains("<title>&lt;/title&gt; ../x</title>") && file.contains("xmlns="));
    assert!(!["class=", "var(", "currentColor"].iter().any(|needs_css| file.contains(needs_css)));
    assert_eq!(chart.file_name(), "tensormark-title-x.svg");
}

#[test]
fn on_a_phone_contenders_that_differ_in_the_middle_keep_their_whole_names() {
    let names = ["burn-ndarray f32 via bf16", "burn-ndarray f64 via bf16"];
    let contenders =
        ABC.replace("\"b\"", &format!("'{}'", names[0])).replace("\"c\"", &format!("'{}'", names[1]));
    let report = report(&contenders, &layers(&["x"]), vec![[1.0, 0.5, 2.0].map(timed)]);
    let chart = forest_of(report.view(), 310.0).unwrap();
    assert!(names.iter().all(|name| labels(&chart).contains(name)));
}

#[test]
fn a_long_name_keeps_both_ends_and_is_whole_in_the_tooltip() {
    let name = format!("start {} end", "名前 é".repeat(60));
    let report = report(ABC, &layers(&[&name]), vec![[1.0, 0.5, 2.0].map(timed)]);
    let chart = forest_of(report.view(), 320.0).unwrap();
    let label = labels(&chart).into_iter().find(|label| label.contains('…')).unwrap();
    assert!(label.starts_with("start") && label.ends_with("end") && label.chars().count() < 45);
    assert!(chart.spots[0].text.contains(&name));
}
