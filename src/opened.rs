//! Telling what a dropped or picked file is.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use tensormark_report::{ReplicatedComparison, Report};
use tensormark_suite::{Format, Problem, Suite, limits};

const FOREIGN: &str = "it is not a suite or a report";
/// Any file may have a `name`. A suite has one of these, perhaps in the singular by mistake.
const SUITE_KEYS: [&str; 4] = ["cases", "contenders", "stability", "benchmark"];

#[derive(Debug)]
pub enum Opened {
    /// Valid or not, unless it is far too large: the editor shows its problems.
    Suite(String),
    Report(Box<Report>),
    /// Written by candle-graph.
    Comparison(Box<ReplicatedComparison>),
}

impl Opened {
    /// Checked before the file is read.
    pub fn check(name: &str, size_bytes: u64) -> Result<(), String> {
        let most = match Format::of_file(name) {
            Some(Format::Toml) => limits::SUITE_FILE_BYTES,
            Some(Format::Json) => limits::REPORT_FILE_BYTES,
            None => {
                return Err(format!(
                    "{FOREIGN}. The page opens .toml, .json and .onnx files. \
                     Pick a build of your own in its contender's options"
                ));
            }
        };
        if size_bytes > most as u64 {
            Err(format!("it is over the limit of {} MiB", most >> 20))
        } else {
            Ok(())
        }
    }

    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self, Problem> {
        let text = String::from_utf8(bytes).map_err(|_| Problem::new("", "it is not UTF-8 text"))?;
        let format = Format::of_file(name).unwrap_or(Format::of_text(&text));
        if format == Format::Toml {
            Suite::check_bulk(&text, format)?;
        }
        let keys = match format.read::<HashMap<String, IgnoredAny>>(&text) {
            Ok(table) => table.into_keys().collect(),
            // The editor is the place to mend a suite's syntax.
            Err(_) if format == Format::Toml => text.lines().map(leading_key).collect(),
            Err(problem) if Format::of_text(&text) == Format::Json => return Err(problem),
            Err(_) => Vec::new(),
        };
        let has = |key: &str| keys.iter().any(|other: &String| other == key);
        if format == Format::Json && has("format") && (has("suite") || has("environment")) {
            return Report::parse(&text).map(|report| Self::Report(report.into()));
        }
        if format == Format::Json && has("schema") && has("baseline") {
            return Format::read_json::<ReplicatedComparison>(&text)
                .map(|read| Self::Comparison(read.into()));
        }
        if !SUITE_KEYS.iter().any(|key| has(key) || has(key.trim_end_matches('s'))) {
            return Err(Problem::new("", format!("{FOREIGN}, since it has no `cases`")));
        }
        if format == Format::Json {
            Suite::check_bulk(&text, format)?;
        }
        // A text area has no byte-order mark, and only one kind of line end.
        Ok(Self::Suite(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
    }
}

/// The key or table that a line of TOML starts with.
fn leading_key(line: &str) -> String {
    line.trim_start_matches(['\u{feff}', ' ', '\t', '['])
        .chars()
        .take_while(|c| c.is_alphanumeric())
        .collect()
}
