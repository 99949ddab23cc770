//! Totals over layers, and changing the baseline.

use tensormark_report::stats::Verdict;
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, plan};
use tensormark_view::words;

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
        assert_eq!(words::total_verdict(&report, 1), expected);
    }
}

#[test]
fn any_contender_can_become_the_baseline() {
    let host = ScriptedHost::new(3, Noise { per_copy: 0.02, ..Noise::QUIET }, |_, _| 1e6);
    let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 200.0), ("c", 201.0)]), 1));
    let rebased = report.with_baseline(1);
    assert_eq!(rebased.contenders(), ["b", "a", "c"]);
    let results = &rebased.cases[0].results;
    let product = results[1].ratio.unwrap().estimate * report.cases[0].results[1].ratio.unwrap().estimate;
    assert!((product - 1.0).abs() < 1e-12);
    // The run never needed to tell b from c.
    let verdicts: Vec<_> = results.iter().map(|result| result.verdict).collect();
    assert_eq!(verdicts, [None, Some(Verdict::Faster), Some(Verdict::Undecided)]);
    assert_eq!(rebased.with_baseline(1), report);
}
