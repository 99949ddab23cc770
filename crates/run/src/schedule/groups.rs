//! Which cases are timed together. Each group gets fresh workers, since wasm memory never shrinks.

use tensormark_suite::Plan;

/// More would share the compiler's work further, but delay verdicts.
const MOST_CASES: usize = 32;
/// Of one copy of every contender's tensors. A larger case is a group of its own.
const GROUP_BYTES: u64 = 192 << 20;
/// Of all the copies that hold tensors at once.
const LIVE_BYTES: u64 = 1024 << 20;

#[derive(Clone, Debug, Default)]
pub struct Group {
    pub cases: Vec<usize>,
    bytes: u64,
}

impl Group {
    pub fn live_copies(&self) -> usize {
        (LIVE_BYTES / self.bytes.max(1)).clamp(1, super::MOST_COPIES as u64) as usize
    }
}

/// Each case joins the first group that has room for it.
pub fn groups(plan: &Plan, cases: impl IntoIterator<Item = usize>) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for case in cases {
        let bytes = plan.contenders.iter().map(|it| plan.cases[case].bytes(it.dtype)).sum::<u64>();
        let has_room = |group: &Group| group.cases.len() < MOST_CASES && group.bytes + bytes <= GROUP_BYTES;
        let place = groups.iter().position(has_room).unwrap_or_else(|| {
            groups.push(Group::default());
            groups.len() - 1
        });
        groups[place].cases.push(case);
        groups[place].bytes += bytes;
    }
    groups
}
