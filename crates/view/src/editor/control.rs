//! Between what is typed in a field and the TOML value that it stands for.

use tensormark_suite::{Dim, Dims};
use toml_edit::{InlineTable, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    Text,
    /// The name of a file that the user picks.
    Module,
    Number,
    Numbers,
    /// Texts, separated by commas.
    Names,
    /// One number, or a list.
    PerAxis,
    Shape,
    /// Such as `n = 64, 128`.
    Sweep,
    Switch,
    Choice(&'static [&'static str]),
    /// Any of these, separated by commas.
    Choices(&'static [&'static str]),
}

impl Control {
    /// The error says what to write instead.
    pub fn read(self, text: &str) -> Result<Value, String> {
        let value = match self {
            Self::Text | Self::Module | Self::Choice(_) => Ok(text.into()),
            Self::Switch => Ok((text == "true").into()),
            Self::Choices(_) => Ok(items(text).collect()),
            Self::Names => Ok(text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()),
            Self::Shape => return shape(text),
            Self::Number => number(text).ok_or("write a number"),
            Self::Numbers => numbers(text).ok_or("write numbers separated by commas"),
            Self::PerAxis => (number(text).or_else(|| numbers(text)))
                .ok_or("write one number, or one per axis separated by commas"),
            Self::Sweep => sweep(text).ok_or("write a variable and its values, such as n = 64, 128, 256"),
        };
        value.map_err(String::from)
    }

    /// What the suite holds for this text. Unreadable text is kept as a string; no text leaves the key out.
    pub(super) fn stored(self, text: &str) -> Option<Value> {
        let leaves_out = text.is_empty() && !matches!(self, Self::Shape | Self::Choices(_));
        (!leaves_out).then(|| self.read(text).unwrap_or_else(|_| text.into()))
    }

    /// What the field would show for this text after a reload. A field that still means `shown` is left as typed.
    pub fn tidied(self, text: &str) -> String {
        self.stored(text).as_ref().map(shown).unwrap_or_default()
    }
}

/// A value as a field shows it: without its outermost quotes or brackets.
pub(super) fn shown(value: &Value) -> String {
    let nested = |item: &Value| if item.is_array() { format!("[{}]", shown(item)) } else { shown(item) };
    match value {
        Value::String(text) => text.value().clone(),
        Value::Array(list) => list.iter().map(nested).collect::<Vec<_>>().join(", "),
        Value::InlineTable(table) => {
            table.iter().map(|(key, item)| format!("{key} = {}", shown(item))).collect::<Vec<_>>().join("; ")
        }
        Value::Float(number) => format!("{:?}", number.value()).to_lowercase(),
        Value::Integer(number) => number.value().to_string(),
        Value::Boolean(truth) => truth.value().to_string(),
        Value::Datetime(time) => time.value().to_string(),
    }
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ']).filter(|item| !item.is_empty())
}

fn number(text: &str) -> Option<Value> {
    let text = text.trim();
    // In `1,024` the comma groups thousands, so `024` must not pass for a number of its own.
    if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from)).ok()
}

/// With or without brackets around the list; pairs inside it need theirs.
fn numbers(text: &str) -> Option<Value> {
    let text = text.trim().replace('(', "[").replace(')', "]");
    if text.contains('[') {
        return text.parse().or_else(|_| format!("[{text}]").parse()).ok().filter(Value::is_array);
    }
    items(&text).map(number).collect()
}

fn shape(text: &str) -> Result<Value, String> {
    let value = |dim: Dim| match dim {
        Dim::Size(size) => i64::try_from(size).map(Value::from).map_err(|_| format!("{size} is too large")),
        Dim::Variable(name) => Ok(name.into()),
    };
    text.parse::<Dims>()?.0.into_iter().map(value).collect()
}

fn sweep(text: &str) -> Option<Value> {
    let (variable, values) = text.split_once('=')?;
    Some(InlineTable::from_iter([(variable.trim(), numbers(values)?)]).into())
}
