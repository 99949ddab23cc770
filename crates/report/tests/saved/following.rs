use tensormark_report::{Changes, LiveReport, RunState, Status, WarningKind};

use crate::{json, run};

#[test]
fn a_snapshot_and_its_changes_give_the_run_as_it_stands() {
    let mut later = run(1);
    later.elapsed_s = 3.0;
    later.warn(WarningKind::Noisy { spread_percent: 9.0 });
    let changes = Changes::of(&later, &[0], &[]);
    assert!(!json(&changes).contains(r#"\"y\""#));

    let restored = LiveReport::restore(&json(&*run(0)), &changes).unwrap();
    assert_eq!(restored, later);
    assert_eq!((restored.state(), restored.cases[1].results[0].status), (RunState::Running, Status::Waiting));

    let ended = restored.abandon();
    assert_eq!((ended.state(), ended.cases[1].results[0].status), (RunState::Stopped, Status::Cancelled));
    assert_eq!((ended.cases[0].winner(), &ended.totals[0].missing[..]), (Some(1), &["y".to_string()][..]));
    assert!(ended.rows().all(|row| row.result().comparison.is_some() != row.is_baseline()));
}

#[test]
fn a_row_of_another_run_is_refused() {
    let changes = Changes { parts: vec![(9, json(&run(1).cases[0]))] };
    assert_eq!(run(0).apply(&changes).unwrap_err().message, "does not belong to this run");
}
