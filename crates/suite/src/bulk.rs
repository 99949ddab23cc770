//! Refusing a suite that is far too large, before time and memory go into reading it.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::plan::check_case_count;
use crate::problem::require;
use crate::{Format, Problem, Suite, limits};

/// A shorter text is read at once, and then its every problem can be shown.
const QUICKLY_READ_BYTES: usize = 1 << 20;

impl Suite {
    pub fn check_bulk(text: &str, format: Format) -> Result<(), Problem> {
        let most = limits::SUITE_FILE_BYTES;
        require!(text.len() <= most, "", "the suite is over the limit of {} MiB", most >> 20);
        check_case_count(match format {
            _ if text.len() < QUICKLY_READ_BYTES => 0,
            Format::Toml => toml_cases(text),
            Format::Json => json_cases(text),
        })
    }
}

/// However its table is written, each case sets `op` to a string, and nothing else does.
fn toml_cases(text: &str) -> usize {
    let (mut cases, mut before) = (0, ["", ""]);
    for token in Source::new(text).lex().filter(|token| token.kind() != TokenKind::Whitespace) {
        let word = &text[token.span().start()..token.span().end()];
        cases +=
            usize::from(matches!(before, ["op" | "'op'" | "\"op\"", "="]) && word.starts_with(['"', '\'']));
        before = [before[1], word];
    }
    cases
}

fn json_cases(text: &str) -> usize {
    #[derive(Deserialize)]
    struct Outline {
        cases: Vec<IgnoredAny>,
    }

    Format::read_json::<Outline>(text).map_or(0, |outline| outline.cases.len())
}
