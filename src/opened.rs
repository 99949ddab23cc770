//! Telling what a dropped or picked file is.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use tensormark_report::{ReplicatedComparison, Report};
use tensormark_suite::{Format, Problem, Suite, limits};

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
                return Err("the page opens .toml, .json and .onnx files. \
                            Pick a build of your own in its contender's options"
                    .into());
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
        if Format::of_file(name) == Some(Format::Json) {
            let keys: HashMap<String, IgnoredAny> = Format::Json.read(&text)?;
            if keys.contains_key("format") {
                return Report::parse(&text).map(|report| Self::Report(report.into()));
            }
            if keys.contains_key("schema") {
                return Format::Json
                    .read::<ReplicatedComparison>(&text)
                    .map(|read| Self::Comparison(read.into()));
            }
        }
        Suite::check_bulk(&text, Format::of_text(&text))?;
        // A text area has no byte-order mark, and only one kind of line end.
        Ok(Self::Suite(text.trim_start_matches('\u{feff}').replace("\r\n", "\n")))
    }
}
