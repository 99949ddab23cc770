//! What the schedule does with each kind of result, setting and mishap.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::task::Poll;

use futures_executor::block_on;
use tensormark_report::stats::{LOOKS, Verdict};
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
    assert!(slow.samples_ns.iter().all(|&ns| ns < 290e6), "it was warm: {:?}", slow.samples_ns);

    let report =
        ScriptedHost::new(1, Noise { per_batch: 0.01, ..noise }, |_, _| 0.2e9).run(&plan(&head(0.0), 1));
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
fn a_hidden_tab_pauses_the_run_and_drops_its_block() {
    let mut host = quiet();
    host.hidden_s = (0.9, 20.0);
    let mut pauses = Vec::new();
    let plan = plan(&contenders(&[("a", 0.0), ("b", 50.0)]), 2);
    let report =
        block_on(tensormark_run::run(&plan, &&host, pending(), |_, progress| pauses.push(progress.pause)));
    pauses.dedup();
    assert_eq!(pauses, [None, Some(Pause::Hidden), None]);
    assert_eq!(codes(&report), ["interrupted"]);
    assert!(report.rows().flat_map(|row| &row.result().samples_ns).all(|&ns| ns < 1.6e6));
}

#[test]
fn a_coarse_clock_grows_batches_and_a_busy_machine_is_named() {
    let calls_per_block =
        |report: &Report| report.cases[0].results[0].timed_calls as usize / report.cases[0].copies.len();
    let (fine, coarse) = (quiet(), ScriptedHost::new(1, Noise { tick_ns: 1e6, ..Noise::QUIET }, |_, _| 1e6));
    let solo = plan(&contenders(&[("a", 0.0)]), 1);
    let (fine, coarse) = (fine.run(&solo), coarse.run(&solo));
    assert_eq!((codes(&fine), codes(&coarse)), (vec![], vec!["coarse_clock"]));
    assert!(calls_per_block(&coarse) >= 2 * 20 && calls_per_block(&fine) <= 10);

    let busy = ScriptedHost::new(1, Noise { per_batch: 1.0, ..Noise::QUIET }, |_, _| 1e6);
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
fn updates_name_every_changed_case_and_workers_hold_a_bounded_group() {
    let (host, plan) = (quiet(), plan(&three(), 60));
    let (mut copy, mut share) = (None::<Report>, 0.0);
    let report = block_on(tensormark_run::run(&plan, &&host, pending(), |report, progress| {
        let copy = copy.get_or_insert_with(|| report.clone());
        progress.changed.iter().for_each(|&case| copy.cases[case] = report.cases[case].clone());
        assert!(progress.share >= std::mem::replace(&mut share, progress.share));
    }));
    assert_eq!(copy.unwrap().cases, report.cases);
    assert_eq!(share, 1.0);
    assert_eq!(host.most_slots.get(), 32);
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
    assert!(calibrate(Noise { per_batch: 0.35, ..Noise::QUIET }).resolution_percent() >= Some(10.0));
    assert!(!calibrate(Noise { per_batch: 4.0, ..Noise::QUIET }).passed());
}
