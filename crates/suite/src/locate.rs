//! From a problem's field to its line and column in a suite's text.

use std::collections::HashMap;

use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use crate::{Format, Position, Problems};

/// Finding a line reads the text up to it, which would be quadratic over thousands of problems.
const MOST_LOCATED: usize = 100;

impl Problems {
    /// Adds the place of each field, or of the nearest table that is written.
    pub(super) fn located_in(self, text: &str, format: Format) -> Self {
        match format {
            // Reading a file that is over a limit for a second time would double the wait.
            _ if self.0.iter().all(|problem| problem.field.is_empty()) => self,
            Format::Toml => {
                let Ok(root) = DeTable::parse(text) else { return self };
                self.located(text, &DeValue::Table(root.into_inner()), |value, step| {
                    let child = step.parse::<usize>().map_or_else(|_| value.get(step), |at| value.get(at))?;
                    Some((child.get_ref(), child.span().start))
                })
            }
            Format::Json => {
                let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
                let mut opened = HashMap::new();
                self.located(text, text, |value, step| {
                    let child =
                        *opened.entry(offset(value)).or_insert_with(|| json_children(value)).get(step)?;
                    Some((child, offset(child)))
                })
            }
        }
    }

    /// `child` gives the value under a key or index, and its offset in the text.
    fn located<Value: Copy>(
        mut self,
        text: &str,
        root: Value,
        mut child: impl FnMut(Value, &str) -> Option<(Value, usize)>,
    ) -> Self {
        for problem in self.0.iter_mut().take(MOST_LOCATED) {
            let steps = problem.field.split(['.', '[', ']']).filter(|step| !step.is_empty());
            let offsets = steps.scan(root, |value, step| {
                let (next, offset) = child(*value, step)?;
                *value = next;
                Some(offset)
            });
            problem.position = offsets.last().map(|offset| position_at(text, offset));
        }
        self
    }
}

/// The text of each value in an object or a list, by key or index.
fn json_children(value: &str) -> HashMap<String, &str> {
    let indexed =
        |items: Vec<_>| items.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect();
    let children: Result<HashMap<String, &RawValue>, _> =
        serde_json::from_str(value).or_else(|_| serde_json::from_str(value).map(indexed));
    children.into_iter().flatten().map(|(key, child)| (key, child.get())).collect()
}

pub(super) fn position_at(text: &str, offset: usize) -> Position {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    Position { line: before.matches('\n').count() + 1, column: before[line_start..].chars().count() + 1 }
}
