//! Suites to and from text, with the line and column of each problem.

use serde::de::DeserializeOwned;

use crate::locate::position_at;
use crate::{Plan, Problem, Problems, Suite, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Toml,
    Json,
}

impl Format {
    /// By extension, in any letter case.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "toml" => Some(Self::Toml),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    /// For pasted text: no TOML document starts with a brace.
    pub fn of_text(text: &str) -> Self {
        if without_mark(text).trim_start().starts_with('{') { Self::Json } else { Self::Toml }
    }

    /// Reads any of our types, naming the field, line and column of a failure.
    pub fn read<T: DeserializeOwned>(self, text: &str) -> Result<T, Problem> {
        match self {
            Self::Toml => read_toml(without_mark(text)),
            Self::Json => Self::read_json(text),
        }
    }

    /// For types that are only ever JSON, so that the page does not carry a TOML reader for each.
    pub fn read_json<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
        read_json(without_mark(text))
    }
}

impl Suite {
    /// Reads a suite without validating it.
    pub fn parse(text: &str, format: Format) -> Result<Self, Problem> {
        Self::check_bulk(text, format)?;
        format.read(text)
    }

    pub fn to_text(&self, format: Format) -> String {
        match format {
            Format::Toml => toml::to_string(self).expect("a suite is tables, lists and numbers"),
            Format::Json => serde_json::to_string_pretty(self).expect("a suite has string keys") + "\n",
        }
    }
}

impl Plan {
    /// Reads and validates a suite.
    pub fn parse(text: &str, format: Format) -> Result<Self, Problems> {
        Suite::parse(text, format)?.plan().map_err(|problems| problems.located_in(without_mark(text), format))
    }
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn read_toml<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let problem = |field: String, error: &toml::de::Error| Problem {
        position: error.span().map(|span| position_at(text, span.start)),
        ..Problem::new(field, explained(error.message()))
    };
    let document = toml::Deserializer::parse(text).map_err(|error| problem(String::new(), &error))?;
    serde_path_to_error::deserialize(document).map_err(|error| problem(field_of(&error), error.inner()))
}

fn read_json<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let problem = |field: String, error: &serde_json::Error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let line_start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let cause = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let position = Some(position_at(text, line_start + column.saturating_sub(1)));
        Problem { position, ..Problem::new(field, explained(cause)) }
    };
    let mut document = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut document)
        .map_err(|error| problem(field_of(&error), error.inner()))?;
    document.end().map_err(|error| problem(String::new(), &error))?;
    Ok(value)
}

fn field_of<E>(error: &serde_path_to_error::Error<E>) -> String {
    error.path().to_string().trim_end_matches(['?', '.']).into()
}

/// Rewords serde's messages for people, and names the known word nearest to an unknown one.
fn explained(message: &str) -> String {
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")]
        .into_iter()
        .find_map(|(start, what)| Some((what, message.strip_prefix(start)?.rsplit_once("`, expected ")?)));
    let Some((what, (word, expected))) = unknown else {
        return message
            .replace("expected u64", "expected a whole number that is not negative")
            .replace("expected u32", "expected a whole number that is not negative")
            .replace("expected i64", "expected a whole number")
            .replace("expected f64", "expected a number")
            .replace("missing field", "missing key");
    };
    let word: String = word.chars().take(limits::NAME_CHARS).collect();
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let likeness = |known: &str| strsim::jaro_winkler(&known.to_lowercase(), &word.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(&"");
    format!("unknown {what} `{word}`; did you mean `{nearest}`? Known: {}", known.join(", "))
}
