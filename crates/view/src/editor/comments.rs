//! toml_edit drops a comment along with the key, value or table that it hangs on. This puts it back.

use std::collections::HashMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// A multi-line string is part of one line, so a comment may go before any line.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Line<'a> {
    text: &'a str,
    comment: Option<&'a str>,
}

fn lines(toml: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start, mut comment) = (Vec::new(), 0, None);
    for token in Source::new(toml).lex() {
        let span = token.span();
        match token.kind() {
            TokenKind::Comment => comment = Some(toml[span.start()..span.end()].trim_end()),
            TokenKind::Eof if start == toml.len() => {}
            TokenKind::Newline | TokenKind::Eof => {
                lines.push(Line { text: &toml[start..span.start()], comment: comment.take() });
                start = span.end();
            }
            _ => {}
        }
    }
    lines
}

/// `after`, with each comment of `before` that it lacks on a line of its own, where that comment was.
pub fn restored(before: &str, after: String) -> String {
    let (old, new) = (lines(before), lines(&after));
    let mut lost = HashMap::<&str, isize>::new();
    for (lines, change) in [(&old, 1), (&new, -1)] {
        lines.iter().filter_map(|line| line.comment).for_each(|it| *lost.entry(it).or_default() += change);
    }
    if lost.values().all(|&count| count <= 0) {
        return after;
    }
    let mut text = String::new();
    for change in capture_diff_slices(Algorithm::Myers, &old, &new) {
        let changed = if change.tag() == DiffTag::Equal { &[] } else { &old[change.old_range()] };
        for line in changed {
            let Some(comment) = line.comment.filter(|comment| lost[comment] > 0) else { continue };
            lost.entry(comment).and_modify(|count| *count -= 1);
            let indent = &line.text[..line.text.len() - line.text.trim_start().len()];
            text.extend([indent, comment, "\n"]);
        }
        text.extend(new[change.new_range()].iter().flat_map(|line| [line.text, "\n"]));
    }
    text
}
