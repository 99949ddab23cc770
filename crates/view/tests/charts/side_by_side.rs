//! Two runs beside each other.

use tensormark_view::chart::side_by_side::pair;

use crate::reports::{ABC, layers, report, timed, wrong};

#[test]
fn rows_match_by_their_work_and_not_by_their_names() {
    let a = report(ABC, &layers(&["x", "y"]), vec![[1.0, 2.0, 3.0].map(timed), [4.0, 5.0, 6.0].map(timed)]);
    // Its `a` is the other's `b`; its `x` is not the other's, and its `z` is the other's `y`.
    let contenders = "contenders = [{ name = 'a', engine = 'candle', dtype = 'f16' }, { engine = 'candle' }]";
    let cases = layers(&["x", "z"]).replace("[1, 32]", "[7, 32]");
    let b = report(contenders, &cases, vec![[timed(1.0), timed(1.0)], [timed(10.0), wrong()]]);

    let pairing = pair(&a, &b);
    assert_eq!(
        pairing.rows.rows,
        [
            ["y (B: z)", "a (B: candle)", "4.00", "wrong", ""],
            ["y (B: z)", "b (B: a)", "5.00", "10.0", "2.00"],
        ]
    );
    assert_eq!(
        pairing.unmatched,
        ["Only A has 1 case: x.", "Only A has 1 contender: c.", "Only B has 1 case: x."]
    );
}

#[test]
fn only_what_differed_is_listed() {
    let a = report(ABC, &layers(&["x"]), vec![[1.0, 2.0, 3.0].map(timed)]);
    let mut b = a.clone();
    assert!(pair(&a, &b).differences.rows.is_empty());
    (b.environment.cores, b.suite.seed) = (8, 3);
    assert_eq!(pair(&a, &b).differences.rows, [["Cores", "0", "8"], ["Seed", "0", "3"]]);
}
