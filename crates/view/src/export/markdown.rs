//! Markdown for a GitHub issue or comment.

use crate::calibrate::Calibration;
use tensormark_report::Report;

use crate::table::{TextTable, remarks};
use crate::words;

pub(super) fn write(report: &Report) -> String {
    let title = report.suite.name.as_deref().unwrap_or("tensormark results");
    let mut blocks =
        vec![format!("### {}", escape(title)), format!("**{}**", escape(&words::answer(report)))];
    let paragraphs = words::tally_line(report.view()).into_iter().chain(report.suite.description.clone());
    blocks.extend(paragraphs.chain(words::notes(report)).map(|text| escape(&text)));
    blocks.extend(report.warnings.iter().map(|warning| format!("> Warning: {}", escape(&warning.message))));
    blocks.extend(Calibration::if_finished(report).map(|found| table(&found.table())));
    if !report.cases.is_empty() {
        blocks.push(table(&TextTable::of_results(report)));
        blocks.push(words::table_caption(report));
        blocks.push(bullets(remarks(report)));
    }
    if report.shows_totals() {
        blocks.extend([
            "#### Totals".into(),
            words::TOTALS_CAPTION.into(),
            table(&TextTable::of_totals(report.view())),
        ]);
    }
    if !report.cases.is_empty() {
        blocks.extend(["#### Cases".into(), table(&TextTable::of_cases(report))]);
    }
    if !report.suite.left_out.is_empty() {
        blocks.extend(["#### Left out of the model".into(), bullets(words::left_out(report))]);
    }
    if !report.stability.is_empty() {
        blocks.extend(["#### Optimizer stability".into(), table(&TextTable::of_stability(report))]);
    }
    let started = words::started(report).map(|time| ("Started".into(), time));
    let facts = started.into_iter().chain(words::conditions(report));
    blocks.extend([
        "#### Environment".into(),
        bullets(facts.map(|(label, value)| format!("{label}: {value}"))),
    ]);
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Makes any text show as itself, on one line, and mention nobody.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    let mut rest = text.trim().chars().peekable();
    while let Some(char) = rest.next() {
        let in_word = previous.is_alphanumeric() && rest.peek().is_some_and(|next| next.is_alphanumeric());
        let starts_list = match char {
            '-' | '+' => escaped.is_empty(),
            '.' | ')' => escaped.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        } && !rest.peek().is_some_and(char::is_ascii_digit);
        match char {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // GitHub links @name and #1 after it has read the escapes; a word joiner parts them.
            '@' | '#' => escaped.extend(['\\', char, '\u{2060}']),
            '_' if in_word => escaped.push(char),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', char]),
            _ if starts_list => escaped.extend(['\\', char]),
            _ if char.is_control() => escaped.push(' '),
            _ => escaped.push(char),
        }
        previous = char;
    }
    escaped
}

fn bullets(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {}", escape(&item))).collect::<Vec<_>>().join("\n")
}

fn table(table: &TextTable) -> String {
    fn line(cells: impl Iterator<Item = String>) -> String {
        format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
    }
    let head = [
        line(table.headers.iter().map(|(name, _)| escape(name))),
        line(table.headers.iter().map(|&(_, right)| if right { "--:" } else { "---" }.into())),
    ];
    let body = table.rows.iter().map(|row| line(row.iter().map(|cell| escape(cell))));
    head.into_iter().chain(body).collect::<Vec<_>>().join("\n")
}
