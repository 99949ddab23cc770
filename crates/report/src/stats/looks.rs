//! When the rule looks at a pair's blocks, and how much of the risk each look gets.

/// The numbers of blocks after which a pair may be decided.
pub const LOOKS: [usize; 16] = [5, 10, 16, 24, 36, 54, 84, 126, 192, 288, 432, 648, 972, 1458, 2187, 3280];
/// A run goes no further by itself. The later looks keep their risk for whoever asks for more.
pub const LAST_USUAL_LOOK: usize = 288;

/// The last one that this many blocks have reached.
pub(super) fn last_look(blocks: usize) -> Option<usize> {
    LOOKS.into_iter().rfind(|&look| look <= blocks)
}

/// The blocks that count: those up to the last look, or all of them before the first.
pub fn counted_blocks(blocks: usize) -> usize {
    last_look(blocks).unwrap_or(blocks)
}

/// The shares of all the looks add up to 1.
pub(super) fn risk_share(look: usize) -> f64 {
    const LATER_SHARE: f64 = 0.01;
    let later = LOOKS.iter().filter(|&&look| look > LAST_USUAL_LOOK).count();
    match look > LAST_USUAL_LOOK {
        true => LATER_SHARE,
        false => (1.0 - LATER_SHARE * later as f64) / (LOOKS.len() - later) as f64,
    }
}
