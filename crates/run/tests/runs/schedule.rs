//! What the schedule does with each kind of result, setting and mishap.

use std::cell::Cell;
use std::collections::HashSet;
use std::future::{pending, poll_fn};
use std::task::Poll;

use futures_executor::block_on;
use tensormark_report::stats::{LOOKS, Rule, Verdict};
use tensormark_report::{Report, Status};
use tensormark_run::Pause;
use tensormark_testing::scripted_host::{Act, Noise, ScriptedHost, contenders, mixed_ns, plan};
use tensormark_view::calibrate::{self, Calibration};
use tensormark_view::words;

pub fn quiet() -> ScriptedHost {
    ScriptedHost::new(1, Noise::QUIET, |_, _| 1e6)
}

pub fn three() -> String {
    contenders(&[("a", 0.0), ("b", 50.0), ("c", 100.0)])
}

pub fn codes(report: &Report) -> Vec<&str> {
    report.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

#[test]
fn a_failure_is_one_result_and_the_rest_stand() {
    for (act, status, words) in [
        (Act::AnswerWrongly, Status::Wrong, "expected 1, got 2"),
        (Act::Refuse, Status::Crashed, "no such form"),
        (Act::PanicAtOnce, Status::Crashed, "boom"),
        (Act::PanicLater(40), Status::Crashed, "boom"),
        (Act::HangAtOnce, Status::TimedOut, "more than 30 s"),
        (Act::HangLater(40), Status::TimedOut, "more than 30 s"),
    ] {
        let mut host = quiet();
        host.acts.push(("1", "b", act));
        let report = host.run(&plan(&three(), 3));
        let failed = &report.cases[1].results[1];
        assert_eq!(
            (failed.status, failed.verdict, failed.ratio, failed.median_ns),
            (status, None, None, None)
        );
        assert!(failed.message.as_ref().unwrap().contains(words), "{act:?}: {:?}", failed.message);
        assert_eq!(
            report.rows().filter(|row| row.result().verdict == Some(Verdict::Slower)).count(),
            5,
            "{act:?}"
        );
        assert!(report.complete);
    }
}

#[test]
fn a_wrong_baseline_gives_no_verdicts_but_there_is_still_a_winner() {
    let mut host = quiet();
    host.acts.push(("0", "a", Act::AnswerWrongly));
    let report = host.run(&plan(&three(), 1));
    assert!(report.rows().all(|row| row.result().verdict.is_none()));
    assert_eq!(report.cases[0].fastest, ["b"]);
    assert_eq!(words::answer(&report), "b is fastest in the one case; a is wrong in 1 case.");
}

#[test]
fn what_an_engine_lacks_and_a_missing_module_are_named() {
    let head = "contenders = [{ engine = 'candle' }, { engine = 'ndarray', dtype = 'f16' }, \
                { engine = 'candle', module = 'gone.js' }]";
    let report = quiet().run(&plan(head, 1));
    let [ok, lacking, missing] = &report.cases[0].results[..] else { panic!() };
    assert_eq!(
        [ok.status, lacking.status, missing.status],
        [Status::Ok, Status::Unsupported, Status::Crashed]
    );
    assert!(lacking.message.as_ref().unwrap().contains("f16"));
    assert!(missing.message.as_ref().unwrap().contains("gone.js"));
}

#[test]
fn beating_a_slow_baseline_does_not_make_a_winner() {
    let host = ScriptedHost::new(1, Noise { per_copy: 0.01, ..Noise::QUIET }, |_, _| 1e6);
    let report = host.run(&plan(&contenders(&[("slow", 300.0), ("b", 0.0), ("c", 0.0)]), 1));
    let case = &report.cases[0];
    assert_eq!(case.fastest, ["b", "c"]);
    assert_eq!(words::answer(&report), "No contender was shown to be fastest.");
    // The baseline left once it was settled; the two leaders went on.
    assert_eq!(case.results[0].samples_ns.len(), LOOKS[0]);
    assert!(case.results[1].samples_ns.len() > LOOKS[0]);
}

#[test]
fn each_replicate_has_fresh_workers_and_a_new_order() {
    let host = quiet();
    let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", 50.0)]), 1));
    assert_eq!(host.workers_started.get() as usize, 2 * report.cases[0].results[0].samples_ns.len());
    let batches = host.batches.borrow();
    let endings: HashSet<String> = (batches.chunk_by(|a, b| a.0.div_ceil(2) == b.0.div_ceil(2)))
        .map(|replicate| replicate.iter().rev().take(6).map(|batch| batch.2.as_str()).collect())
        .collect();
    assert!(endings.len() > 1, "{endings:?}");
}

#[test]
fn the_slow_tier_is_not_timed() {
    // The second machine is six times slower, at starting a worker as at compiling.
    for (start_s, slow_tier_ns) in [(0.05, 0.35e9), (0.3, 2.1e9)] {
        let mut host = ScriptedHost::new(1, Noise { slow_tier_ns, ..Noise::QUIET }, mixed_ns);
        host.start_s = start_s;
        for row in host.run(&plan(&contenders(&[("a", 0.0)]), 10)).rows() {
            let error = |&ns: &u64| (ns as f64 / mixed_ns(&row.case.name, "") - 1.0).abs();
            assert!(
                row.result().samples_ns.iter().all(|ns| error(ns) < 0.02),
                "{:?}",
                row.result().samples_ns
            );
        }
    }
}

#[test]
fn long_warm_up_batches_take_turns_at_the_cores() {
    let most_at_once = |call_ns| {
        let mut host = ScriptedHost::new(1, Noise::QUIET, call_ns);
        host.cores = 2;
        assert!(host.run(&plan(&three(), 2)).complete);
        host.running.get().1
    };
    assert_eq!([most_at_once(|_, _| 1e6), most_at_once(|_, _| 50e6)], [3, 2]);
}

#[test]
fn many_workers_on_few_cores_rest_longer_for_the_compiler() {
    let longest_rest_s = |cores| {
        let mut host = ScriptedHost::new(1, Noise::QUIET, |_, _| 1e6);
        host.cores = cores;
        host.run(&plan(&format!("contenders = [{}]", "{ engine = 'candle' },".repeat(12)), 1));
        host.longest_sleep_s.get()
    };
    let [few, many] = [2, 24].map(longest_rest_s);
    assert!(few > 5.0 * many, "{few}, {many}");
}

#[test]
fn a_first_call_counts_towards_the_warm_up() {
    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 2.2e9);
    let report = host.run(&plan(&contenders(&[("a", 0.0)]), 1));
    let in_first_worker = host.batches.borrow().iter().filter(|batch| batch.0 == 1).count();
    assert_eq!(in_first_worker, 4, "the answer, the peak memory, one to warm up and one timed");
    assert_eq!((report.cases[0].results[0].samples_ns.len(), codes(&report)), (5, vec![]));
}

#[test]
fn a_steady_kernel_of_seconds_waits_for_the_others_without_running() {
    // It joins in the second replicate, where the case after it is then seen to speed up.
    let noise = Noise { slow_tier_ns: 0.1e9, ..Noise::QUIET };
    let mut host = ScriptedHost::new(1, noise, |case, _| if case == "1" { 1.5e9 } else { 0.2e9 });
    host.acts = vec![("1", "a", Act::StartFast)];
    host.run(&plan(&contenders(&[("a", 0.0)]), 3));
    assert_eq!(host.batches.borrow().iter().filter(|batch| batch.0 == 2 && batch.1 == "1").count(), 4);
}

#[test]
fn iterations_and_warm_up_iterations_are_least_counts() {
    let solo = contenders(&[("a", 0.0)]);
    let timed =
        |head: &str| quiet().run(&plan(&format!("{head}\n{solo}"), 1)).cases[0].results[0].timed_calls;
    assert!(timed("") < 500);
    assert!((5000..5500).contains(&timed("benchmark.iterations = 5000")));

    let host = quiet();
    let report = host.run(&plan(&format!("benchmark.warmup_iterations = 700\n{solo}"), 1));
    let timed_per_replicate = report.cases[0].results[0].timed_calls as u32 / LOOKS[0] as u32;
    for worker in host.batches.borrow().chunk_by(|a, b| a.0 == b.0) {
        assert!(worker.iter().map(|batch| batch.3).sum::<u32>() >= 700 + timed_per_replicate / 2);
    }
}

#[test]
fn only_a_close_case_on_a_noisy_machine_gets_more_batches() {
    let batches = |per_batch, handicap| {
        let host = ScriptedHost::new(1, Noise { per_batch, ..Noise::QUIET }, |_, _| 1e6);
        let result =
            host.run(&plan(&contenders(&[("a", 0.0), ("b", handicap)]), 1)).cases[0].results[0].clone();
        // At 1 ms, a batch is one call.
        result.timed_calls as f64 / result.samples_ns.len() as f64
    };
    assert_eq!([batches(0.002, 3.0), batches(0.05, 200.0)], [8.0; 2]);
    assert!((16.0..=20.0).contains(&batches(0.05, 3.0)));
}

#[test]
fn a_slow_kernel_is_timed_again_only_beside_a_close_rival() {
    let calls_per_replicate = |handicap| {
        let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 70e6);
        let report = host.run(&plan(&contenders(&[("a", 0.0), ("b", handicap)]), 1));
        report.cases[0].results[0].timed_calls as f64 / report.cases[0].results[0].samples_ns.len() as f64
    };
    assert_eq!(calls_per_replicate(100.0), 1.0);
    assert!((1.5..=2.0).contains(&calls_per_replicate(5.0)));
}

#[test]
fn a_kernel_that_streams_memory_is_timed_on_warm_caches() {
    let mut host = ScriptedHost::new(1, Noise::QUIET, |_, _| 200e3);
    host.cold_calls = 8;
    let head = format!("{}[[cases]]\nop = 'relu'\ninputs = [[1000000]]", contenders(&[("a", 0.0)]));
    let median_ns = host.run(&plan(&head, 0)).cases[0].results[0].median_ns.unwrap();
    assert!((median_ns / 200e3 - 1.0).abs() < 0.02, "{median_ns}");
}

#[test]
fn no_threshold_of_the_lead_in_parts_two_equal_kernels() {
    // Each is at a threshold: for one call of lead-in, for two, and for counting as streaming.
    let call_ns = |case: &str, name: &str| {
        [2e6, 1e6, 1.6e6][case.parse::<usize>().unwrap()] * if name == "a" { 1.0005 } else { 0.9995 }
    };
    let mut host = ScriptedHost::new(1, Noise { per_batch: 0.0, tick_ns: 100.0, ..Noise::QUIET }, call_ns);
    host.cold_calls = 2;
    let streaming = "[[cases]]\nname = '2'\nop = 'relu'\ninputs = [[1000000]]";
    let plan = plan(&format!("{}{streaming}", contenders(&[("a", 0.0), ("b", 0.0)])), 2);
    for case in host.run(&plan).cases {
        assert_eq!(case.results[1].verdict, Some(Verdict::Equivalent), "case {}", case.name);
    }
}

#[test]
fn two_equal_kernels_are_reloaded_alike() {
    let mut host = ScriptedHost::new(1, Noise { per_batch: 0.0, tick_ns: 100.0, ..Noise::QUIET }, |_, _| 1e6);
    host.load_ns = |name| if name == "a" { 2.0001e6 } else { 1.9999e6 };
    host.run(&plan(&contenders(&[("a", 0.0), ("b", 0.0)]), 4));
    let [a, b] = ["a", "b"].map(|name| host.loads.borrow().iter().filter(|&loaded| loaded == name).count());
    assert!(a == b && a > 4 * LOOKS[0], "{a} and {b} loads");
}

#[test]
fn a_pair_just_inside_the_margin_is_given_up() {
    let rule = Rule::new(2.0, 10, 2);
    let samples =
        |mean: f64| (0..18).map(|at| (mean + 5e3 * f64::from(at % 3 - 1)) as u64).collect::<Vec<_>>();
    let is_hopeless = |mean| rule.is_hopeless(&[1_000_000; 18], &samples(mean));
    assert_eq!([1.005e6, 1.018e6, 1.021e6].map(is_hopeless), [false, true, false]);
}

#[test]
fn the_budget_ends_no_pair_before_its_first_look() {
    let noise = Noise { slow_tier_ns: 0.35e9, ..Noise::QUIET };
    let head = |handicap| {
        format!("benchmark.benchmark_timeout_s = 1\n{}", contenders(&[("a", 0.0), ("b", handicap)]))
    };
    let report = ScriptedHost::new(1, noise, |_, _| 25e6).run(&plan(&head(1000.0), 1));
    let slow = &report.cases[0].results[1];
    assert_eq!(
        (slow.verdict, slow.samples_ns.len(), codes(&report)),
        (Some(Verdict::Slower), LOOKS[0], vec![])
    );
    assert!(slow.samples_ns.iter().all(|&ns| ns < 290_000_000), "it was warm: {:?}", slow.samples_ns);

    let report =
        ScriptedHost::new(1, Noise { per_copy: 0.05, ..noise }, |_, _| 0.2e9).run(&plan(&head(0.0), 1));
    let close = &report.cases[0].results[1];
    assert_eq!((close.verdict, close.samples_ns.len()), (Some(Verdict::Undecided), LOOKS[0]));
    assert!(codes(&report).contains(&"budget_spent"));
}

#[test]
fn the_budget_limits_iterations_and_each_call() {
    let endless =
        "benchmark = { benchmark_timeout_s = 1, iterations = 1000000000, warmup_iterations = 1000000000 }";
    let host = quiet();
    let report = host.run(&plan(&format!("{endless}\n{}", three()), 1));
    assert_eq!(
        (report.cases[0].results[1].verdict, codes(&report)),
        (Some(Verdict::Slower), vec!["budget_spent"])
    );
    let calls: u32 = host.batches.borrow().iter().filter(|batch| batch.2 == "a").map(|batch| batch.3).sum();
    assert!((900..1300).contains(&calls), "{calls} calls of 1 ms");

    let host = ScriptedHost::new(1, Noise::QUIET, |_, _| 0.2e9);
    let report = host.run(&plan(&format!("benchmark.benchmark_timeout_s = 0.35\n{}", three()), 1));
    let statuses: Vec<_> = report.rows().map(|row| row.result().status).collect();
    assert_eq!(statuses, [Status::Ok, Status::Ok, Status::TimedOut]);
}

#[test]
fn memory_profiling_and_the_casts_share_follow_the_suite() {
    let head = "contenders = [{ engine = 'candle' }, { engine = 'candle', dtype = 'f16', compute = 'f32' }]";
    let report = quiet().run(&plan(head, 1));
    let [plain, bridged] = &report.cases[0].results[..] else { panic!() };
    assert_eq!((plain.peak_bytes, plain.cast_share), (Some(1024), None));
    assert!((bridged.cast_share.unwrap() - 0.25).abs() < 0.01);
    let report = quiet().run(&plan("benchmark.enable_memory_profiling = false", 1));
    assert!(report.rows().all(|row| row.result().peak_bytes.is_none()));
}

#[test]
fn a_hidden_tab_pauses_the_run_and_drops_its_replicate() {
    let mut host = quiet();
    host.hidden_s = (0.4, 20.0);
    let mut pauses = Vec::new();
    let plan = plan(&contenders(&[("a", 0.0), ("b", 50.0)]), 2);
    let report =
        block_on(tensormark_run::run(&plan, &&host, pending(), |_, progress| pauses.push(progress.pause)));
    pauses.dedup();
    assert_eq!(pauses, [None, Some(Pause::Hidden), None]);
    assert_eq!(codes(&report), ["interrupted"]);
    assert!(report.rows().flat_map(|row| &row.result().samples_ns).all(|&ns| ns < 1_600_000));
}

#[test]
fn a_coarse_clock_grows_batches_and_a_busy_machine_is_named() {
    let longest = |host: &ScriptedHost| host.batches.borrow().iter().map(|batch| batch.3).max().unwrap();
    let (fine, coarse) = (quiet(), ScriptedHost::new(1, Noise { tick_ns: 1e6, ..Noise::QUIET }, |_, _| 1e6));
    let solo = plan(&contenders(&[("a", 0.0)]), 1);
    assert!(codes(&fine.run(&solo)).is_empty());
    assert_eq!(codes(&coarse.run(&solo)), ["coarse_clock"]);
    assert!(longest(&coarse) >= 10 * longest(&fine));

    let busy = ScriptedHost::new(1, Noise { per_copy: 0.3, ..Noise::QUIET }, |_, _| 1e6);
    assert_eq!(codes(&busy.run(&plan(&three(), 4))), ["busy_machine"]);
}

#[test]
fn cancelling_keeps_what_was_finished() {
    let mut host = quiet();
    let plan = plan(&three(), 100);
    host.hidden_s = (quiet().run(&plan).elapsed_s / 2.0, f64::INFINITY);
    let paused = Cell::new(false);
    let cancel = poll_fn(|_| if paused.get() { Poll::Ready(()) } else { Poll::Pending });
    let report = block_on(tensormark_run::run(&plan, &&host, cancel, |_, progress| {
        paused.set(progress.pause.is_some())
    }));
    assert!(!report.complete && codes(&report).contains(&"cancelled"));
    assert_eq!(report.cases[0].results[1].verdict, Some(Verdict::Slower));
    assert_eq!(report.cases[99].results[1].status, Status::Cancelled);
    assert!(report.rows().all(|row| row.result().comparison.is_some() == (row.contender > 0)));
}

#[test]
fn updates_name_every_changed_case_and_workers_hold_a_bounded_window() {
    let (host, plan) = (quiet(), plan(&three(), 60));
    let (mut copy, mut share) = (None::<Report>, 0.0);
    let report = block_on(tensormark_run::run(&plan, &&host, pending(), |report, progress| {
        let copy = copy.get_or_insert_with(|| report.clone());
        progress.changed.iter().for_each(|&case| copy.cases[case] = report.cases[case].clone());
        assert!(progress.share >= std::mem::replace(&mut share, progress.share));
    }));
    assert_eq!(copy.unwrap().cases, report.cases);
    assert_eq!(share, 1.0);
    assert_eq!(host.most_slots.get(), 24);
}

#[test]
fn kept_outputs_are_in_one_update_and_outlast_a_cancel() {
    let plan = plan(&format!("keep_outputs = true\n{}", three()), 1);
    let is_whole = |report: &Report| {
        report.cases[0].reference.is_some() && report.rows().all(|row| row.result().output.is_some())
    };
    for last_update in [3, usize::MAX] {
        let (updates, mut copies) = (Cell::new(0), 0);
        let cancel = poll_fn(|_| if updates.get() >= last_update { Poll::Ready(()) } else { Poll::Pending });
        let report = block_on(tensormark_run::run(&plan, &&quiet(), cancel, |report, _| {
            updates.update(|count| count + 1);
            copies += usize::from(is_whole(report));
        }));
        assert!(is_whole(&report));
        assert_eq!((report.complete, copies), if last_update == 3 { (false, 0) } else { (true, 1) });
    }
}

#[test]
fn calibration_says_what_a_machine_resolves() {
    let calibrate = |noise| {
        Calibration::of(&ScriptedHost::new(1, noise, mixed_ns).run(&calibrate::suite().plan().unwrap()))
            .unwrap()
    };
    let quiet = calibrate(Noise::QUIET);
    assert!(quiet.passed() && quiet.sentence().starts_with("This machine resolves a difference of 3%."));
    assert!(calibrate(Noise { per_copy: 0.08, ..Noise::QUIET }).resolution_percent() >= Some(10.0));
    assert!(!calibrate(Noise { per_copy: 1.0, ..Noise::QUIET }).passed());
}
