//! Earlier and later texts of the draft.

use std::collections::VecDeque;

const MOST_STEPS: usize = 200;
const MOST_BYTES: usize = 64 << 20;
/// A longer pause in typing starts a new step.
const PAUSE_MS: f64 = 1_000.0;

/// Where and when a key was pressed.
#[derive(Clone, Debug)]
pub struct Typing {
    pub place: String,
    pub at_ms: f64,
}

#[derive(Debug, Default)]
pub struct Undo {
    past: VecDeque<String>,
    future: Vec<String>,
    last: Option<Typing>,
}

impl Undo {
    /// Notes that `before` is being replaced. A burst of typing in one place is one step.
    pub fn record(&mut self, before: &str, typing: Option<Typing>) {
        let goes_on = (self.last.as_ref().zip(typing.as_ref()))
            .is_some_and(|(last, now)| last.place == now.place && now.at_ms - last.at_ms < PAUSE_MS);
        self.last = typing;
        self.future.clear();
        if goes_on {
            return;
        }
        self.past.push_back(before.into());
        while self.past.len() > MOST_STEPS || self.past.iter().map(String::len).sum::<usize>() > MOST_BYTES {
            self.past.pop_front();
        }
    }

    pub fn back(&mut self, current: &str) -> Option<String> {
        self.last = None;
        self.past.pop_back().inspect(|_| self.future.push(current.into()))
    }

    pub fn forward(&mut self, current: &str) -> Option<String> {
        self.last = None;
        self.future.pop().inspect(|_| self.past.push_back(current.into()))
    }

    pub fn can_go_back(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_go_forward(&self) -> bool {
        !self.future.is_empty()
    }
}
