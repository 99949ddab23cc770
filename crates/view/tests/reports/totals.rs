//! Totals over layers, and changing the baseline.

use tensormark_report::stats::Verdict;
use tensormark_report::{ContenderResult, Report, ReportView, Status};
use tensormark_suite::presets;
use tensormark_testing::assert_near;
use tensormark_testing::reports::{run_with, timed, with_status};
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, plan};
use tensormark_view::export::Export;
use tensormark_view::words;

use crate::exports::text;

/// `b` is twice as fast on case 0 and twice as slow on the others.
fn host() -> ScriptedHost {
    ScriptedHost::new(3, Noise::QUIET, |case, contender| match (case, contender) {
        ("0", "b") => 0.5e6,
        (_, "b") => 2e6,
        _ => 1e6,
    })
}

#[test]
fn a_total_weighs_each_layer_by_its_count() {
    let mut suite = plan(&contenders(&[("a", 0.0), ("b", 0.0)]), 2).suite;
    assert_eq!(host().run(&suite.plan().unwrap()).totals[1].verdict, Some(Verdict::Slower));

    suite.cases[0].count = Some(10);
    let totals = host().run(&suite.plan().unwrap()).totals;
    assert!((totals[0].total_ns / 11e6 - 1.0).abs() < 0.01 && (totals[1].total_ns / 7e6 - 1.0).abs() < 0.01);
    assert!(totals[1].ratio.unwrap().contains(7.0 / 11.0) && totals[1].time_ns.unwrap().contains(7e6));
    assert_eq!((totals[0].verdict, totals[1].verdict), (None, Some(Verdict::Faster)));
}

#[test]
fn a_total_names_what_it_leaves_out_and_has_no_verdict() {
    for (wrong, expected) in
        [("b", "no verdict: leaves out 1"), ("a", "no verdict: the baseline leaves layers out")]
    {
        let mut host = host();
        host.acts.push(("1", wrong, Act::AnswerWrongly));
        let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 0.0)]), 3));
        assert_eq!((report.totals[1].verdict, report.totals[1].ratio), (None, None));
        assert_eq!(words::total_verdict(report.view(), 1), expected);
    }
}

#[test]
fn any_contender_can_become_the_baseline() {
    let host = ScriptedHost::new(3, Noise { per_copy: 0.02, ..Noise::QUIET }, |_, _| 1e6);
    let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 200.0), ("c", 201.0)]), 1));
    let view = ReportView::new(&report, 1);
    assert_eq!(Vec::from_iter(view.rows().map(|row| &*row.result().contender)), ["b", "a", "c"]);
    let judgements: Vec<_> = view.rows().map(|row| row.judgement()).collect();
    assert_near(
        judgements[1].unwrap().ratio.estimate * report.cases[0].results[1].ratio.unwrap().estimate,
        1.0,
        1e-12,
    );
    // The run never needed to tell b from c.
    let verdicts: Vec<_> = judgements.iter().map(|it| it.map(|it| it.verdict)).collect();
    assert_eq!(verdicts, [None, Some(Verdict::Faster), Some(Verdict::Undecided)]);
    let comparison = view.comparison(0, 0).unwrap();
    assert!(comparison.baseline_implementation_id.unwrap() == "b" && comparison.median_delta_ns < 0.0);
}

#[test]
fn a_total_agrees_with_its_interval_its_ratio_and_every_baseline() {
    let mut verdicts = std::collections::BTreeSet::new();
    for seed in 0..12 {
        let host =
            ScriptedHost::new(seed, Noise { per_copy: 0.01 * seed as f64, ..Noise::QUIET }, host().call_ns);
        let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 0.0), ("c", 30.0)]), 2));
        for (a, b) in [(0, 1), (0, 2), (1, 2)] {
            let total = &report.totals[b];
            assert!(total.time_ns.unwrap().contains(total.total_ns));
            let there = ReportView::new(&report, a).total_judgement(b).unwrap();
            let back = ReportView::new(&report, b).total_judgement(a).unwrap().inverse();
            assert_near(there.ratio.estimate, total.total_ns / report.totals[a].total_ns, 1e-9);
            assert_near(there.ratio.lower, back.ratio.lower, 1e-9);
            assert!(there.ratio.contains(there.ratio.estimate) && there.verdict == back.verdict);
            verdicts.insert(there.verdict);
        }
    }
    assert!(verdicts.len() > 1, "{verdicts:?}");
}

/// `a` wins two light layers, and `b` the heavy one.
fn model(head: &str, last: ContenderResult) -> Report {
    let layer = |size| format!("{{ op = 'relu', inputs = [[{size}]] }}");
    let suite = format!(
        "{head}\ncases = [{}]\n{}",
        [1, 2, 3].map(layer).join(", "),
        contenders(&[("a", 0.0), ("b", 0.0)])
    );
    run_with(&suite, vec![[timed(1.0), timed(2.0)], [timed(1.0), timed(2.0)], [timed(30.0), last]]).end(None)
}

#[test]
fn the_answer_for_a_workload_follows_its_total() {
    let answer = |head, last| words::answer(&model(head, last));
    assert_eq!(answer("", timed(20.0)), "a is fastest in 2 of 3 cases and b in 1.");
    assert_eq!(
        answer("workload = true", timed(20.0)),
        "b is fastest in total, at 24.0 ms against 32.0 ms for a."
    );
    assert_eq!(
        answer("workload = true", timed(27.8)),
        "b has the lowest total, at 31.8 ms against 32.0 ms for a, but was not shown to be fastest."
    );
    assert_eq!(
        answer("workload = true", with_status(Status::Unsupported)),
        "The total has no verdict, since a is the only one that ran every case."
    );
}

#[test]
fn a_total_has_a_verdict_only_for_nearly_all_of_the_model() {
    for (share, verdict) in
        [(", share_percent = 5", Some(Verdict::Faster)), (", share_percent = 6", None), ("", None)]
    {
        let head = format!(
            "float_stand_in = true\nleft_out = [{{ what = 'LSTM', reason = 'no such operation'{share} }}]"
        );
        let report = model(&head, timed(20.0));
        assert_eq!(
            (report.totals[1].verdict, report.fastest_in_total.len()),
            (verdict, verdict.iter().len())
        );
        assert_eq!(words::answer(&report).contains("fastest"), verdict.is_some());
        let markdown = text(Export::Markdown, &report);
        assert!(markdown.contains("LSTM") && markdown.contains("Float layers"), "{markdown}");
    }
}

#[test]
fn the_points_of_a_sweep_are_never_added_up() {
    let sweep = "cases = [{ op = 'relu', inputs = [['n']], sweep = { n = [1, 2] }, count = 2 }]";
    for cases in [sweep, "benchmark = { test_sizes = [1, 2] }"] {
        let suite = format!("{cases}\n{}", contenders(&[("a", 0.0), ("b", 0.0)]));
        let report = run_with(&suite, vec![[timed(1.0), timed(2.0)]; 2]).end(None);
        assert!(report.totals.is_empty() && !text(Export::Markdown, &report).contains("Total"));
        assert_eq!(words::answer(&report), "a is fastest in all 2 cases.");
    }
}

#[test]
fn markdown_gives_what_is_needed_to_check_a_total() {
    let suite = presets::find("smollm2-decode").unwrap().text;
    let rows = vec![[1.0, 2.0, 3.0].map(timed); tensormark_testing::plan(suite).cases.len()];
    let markdown = text(Export::Markdown, &run_with(suite, rows).end(None));
    for expected in [
        "of one token with 256 cached",
        "#### Left out of the model",
        "otary positions",
        "1×576, 576×576 | 1×576 | 60 |",
        "Started: 2026-01-01 00:00 UTC",
    ] {
        assert!(markdown.contains(expected), "{expected} in {markdown}");
    }
}
