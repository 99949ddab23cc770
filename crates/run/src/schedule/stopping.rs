//! Which contenders of a case need more blocks. Stopping early can cost a verdict, but never makes a false one.

use tensormark_report::CaseReport;
use tensormark_report::stats::{Gap, LAST_USUAL_LOOK, LOOKS, Rule, SlowCalls, Verdict, counted_blocks};

use super::active_case::ActiveCase;
use super::effort::{Effort, USEFUL_REACH, Worth};
use super::sizing::BatchSizing;

/// Every contender stays for one of these many blocks and seconds, so that its own slow calls can show.
const LEAST: [(usize, f64); 3] = [(16, 0.0), (10, 0.25), (5, 1.5)];
/// A contender that is ahead by less than this factor stays for this many calls. They nearly always
/// hold one of its slow calls, if one in twenty is slow.
const SAFE_LEAD: f64 = 2.0;
const LEAST_CALLS: u64 = 72;
/// A decided pair goes on towards a useful interval for at most these blocks and seconds.
const NARROWING: (usize, f64) = (54, 1.3);
/// An interval this many times wider than is useful gets twice those seconds.
const VERY_WIDE: f64 = 1.5;
/// What a near tie may take. Slow calls get as many blocks as this, within the larger time.
const TIE_S: f64 = 4.0;
/// Showing that two are the same takes the longest, and changes the fewest decisions.
const LIKELY_SAME_S: f64 = 2.5;
const SLOW_TIE: (usize, f64) = (24, 8.0);
/// A gap this wide is no near tie, and may use the whole budget.
const WIDE_GAP: f64 = 0.12;
/// Before these blocks or seconds the noise is too little known to give up.
const HOPELESS_FROM: (usize, f64) = (54, 1.5);

/// Those that are in a pair that is still open, against the baseline or against the leader.
pub(super) fn needed(
    case: &ActiveCase,
    row: &CaseReport,
    rule: &Rule,
    sizing: &BatchSizing,
    effort: Effort,
    worth: Worth,
) -> Vec<usize> {
    let all: Vec<_> = case.contenders.iter().map(|state| state.contender).collect();
    let blocks = counted_blocks(row.copies.len());
    let block_s = case.block_ns().unwrap_or_else(|| sizing.block_ns(case)) / 1e9;
    let spent_s = blocks as f64 * block_s;
    let next_look_s = next_look(blocks) as f64 * block_s;
    let is_owed = sizing.owed_timed_calls(case, row) > 0;
    if effort == Effort::FirstLook || LOOKS.last() == Some(&blocks) {
        return Vec::new();
    }
    if is_owed || !LEAST.iter().any(|&(least, least_s)| blocks >= least && spent_s >= least_s) {
        return all;
    }
    let is_open = |a: usize, b: usize| {
        let (Some(judgement), Some(gap)) = (row.judge(a, b, rule), row.gap(a, b, rule)) else { return false };
        let is_settled = judgement.verdict != Verdict::Undecided && gap.slow_calls != SlowCalls::Unclear;
        if is_settled {
            let reach = (judgement.ratio.upper / judgement.ratio.lower).ln() / 2.0;
            let is_wide = reach > worth.useful_reach();
            let allowed_s = NARROWING.1 * if reach > VERY_WIDE * USEFUL_REACH { 2.0 } else { 1.0 };
            let is_difference = judgement.verdict != Verdict::Equivalent;
            let ahead = if gap.estimate < 0.0 { b } else { a };
            let is_barely_seen =
                row.results[ahead].timed_calls < LEAST_CALLS && gap.estimate.abs() < SAFE_LEAD.ln();
            return (is_difference && is_wide && blocks < NARROWING.0 || is_barely_seen)
                && next_look_s <= allowed_s * worth.share_of_narrowing();
        }
        let has_more_time = matches!(effort, Effort::Further { seconds } if case.timed_ns < seconds * 1e9);
        let last = last_look(&gap, block_s, worth, judgement.verdict, rule);
        let can_give_up = blocks >= HOPELESS_FROM.0 || spent_s >= HOPELESS_FROM.1;
        has_more_time || (blocks < last && !(can_give_up && rule.is_hopeless(&gap, blocks, last)))
    };
    let comparable = all.iter().filter(|&&it| row.results[it].is_comparable());
    let time = |contender: usize| row.results[contender].median_ns.unwrap_or(f64::INFINITY);
    let leader = comparable.min_by(|&&a, &&b| time(a).total_cmp(&time(b)));
    let anchors = all.iter().filter(|&it| *it == 0 || Some(it) == leader);
    let pairs = anchors.flat_map(|&anchor| all.iter().map(move |&other| [anchor, other]));
    let open: Vec<_> = pairs.clone().filter(|&[a, b]| is_open(a, b)).collect();
    // A pair that was given up stays as long as any other, since only those in every block can be measured further.
    let is_undecided = |a, b| row.judge(a, b, rule).is_some_and(|it| it.verdict == Verdict::Undecided);
    let given_up = pairs.filter(|&[a, b]| !open.is_empty() && is_undecided(a, b));
    open.iter().copied().chain(given_up).flatten().collect()
}

/// Whether noise leaves a far slower or faster contender undecided, which outlasts the budget for two more looks.
pub(super) fn is_owed_a_verdict(row: &CaseReport, rule: &Rule) -> bool {
    let is_far_but_open = |other: usize| {
        row.judge(0, other, rule).is_some_and(|it| {
            it.verdict == Verdict::Undecided && it.ratio.estimate.ln().abs() > SAFE_LEAD.ln()
        })
    };
    row.copies.len() < LOOKS[2] && (1..row.results.len()).any(is_far_but_open)
}

/// The last look that an open pair is worth.
fn last_look(gap: &Gap, block_s: f64, worth: Worth, verdict: Verdict, rule: &Rule) -> usize {
    if verdict == Verdict::Undecided && gap.estimate.abs() >= WIDE_GAP && worth.share_of_time() >= 1.0 {
        return LAST_USUAL_LOOK;
    }
    let tie_s = if rule.is_well_within_margin(gap) { LIKELY_SAME_S } else { TIE_S };
    let seconds = tie_s.max((SLOW_TIE.0 as f64 * block_s).min(SLOW_TIE.1)) * worth.share_of_time();
    counted_blocks((seconds / block_s) as usize).min(LAST_USUAL_LOOK)
}

/// A guess, for telling how long a run will take.
pub(super) fn blocks_left(row: &CaseReport, rule: &Rule, block_ns: f64) -> usize {
    let blocks = row.copies.len();
    let within = |seconds: f64, most: usize| ((seconds * 1e9 / block_ns) as usize).clamp(LOOKS[0], most);
    let is_undecided = |other| row.judge(0, other, rule).is_some_and(|it| it.verdict == Verdict::Undecided);
    let likely = match blocks >= LOOKS[2] && (1..row.results.len()).any(is_undecided) {
        true => within(TIE_S, LAST_USUAL_LOOK).min(3 * blocks),
        false => within(NARROWING.1, LOOKS[4]),
    };
    likely.max(next_look(blocks)) - blocks
}

fn next_look(blocks: usize) -> usize {
    LOOKS.into_iter().find(|&look| look > blocks).unwrap_or(blocks)
}
