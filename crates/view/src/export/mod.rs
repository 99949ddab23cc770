//! A report as a file, for the page and the CLI alike.

mod csv;
pub mod markdown;
mod zip;

use tensormark_report::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    Json,
    Markdown,
    Csv,
    /// candle-graph bundles.
    Zip,
}

impl Export {
    pub const ALL: [Self; 4] = [Self::Json, Self::Markdown, Self::Csv, Self::Zip];

    /// By extension, in any letter case.
    pub fn of_file(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        Self::ALL.into_iter().find(|export| export.extension().eq_ignore_ascii_case(extension))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Markdown => "md",
            Self::Csv => "csv",
            Self::Zip => "zip",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Markdown => "text/markdown",
            Self::Csv => "text/csv",
            Self::Zip => "application/zip",
        }
    }

    pub fn write(self, report: &Report) -> Vec<u8> {
        match self {
            Self::Json => json(report),
            Self::Markdown => markdown::write(report).into_bytes(),
            Self::Csv => csv::write(report).expect("writing to memory cannot fail"),
            Self::Zip => zip::write(report).expect("writing to memory cannot fail"),
        }
    }
}

fn json(value: &impl serde::Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("a report has string keys");
    bytes.push(b'\n');
    bytes
}
