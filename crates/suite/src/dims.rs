//! Shapes as users write them: lists, sweep variables and pasted text.

use std::fmt;
use std::str::FromStr;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::limits;

/// The size of one axis, or the name of the case's sweep variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Dim {
    Size(u64),
    Variable(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
pub struct Dims(pub Vec<Dim>);

/// Such as `1×3×224×224`.
pub fn shape_label<T: fmt::Display>(shape: &[T]) -> String {
    match shape {
        [] => "scalar".into(),
        _ => shape.iter().map(T::to_string).collect::<Vec<_>>().join("×"),
    }
}

impl Dims {
    pub(super) fn uses(&self, variable: &str) -> bool {
        self.0.iter().any(|dim| matches!(dim, Dim::Variable(name) if name == variable))
    }

    /// The sizes, with `binding` for the sweep variable. Their product fits wasm32's `usize`.
    pub(super) fn resolve(&self, binding: Option<(&str, u64)>) -> Result<Vec<usize>, String> {
        let rank = self.0.len();
        if !(1..=limits::RANK).contains(&rank) {
            return Err(format!("a shape has 1 to {} axes, not {rank}", limits::RANK));
        }
        let size = |dim: &Dim| match (dim, binding) {
            (Dim::Size(size), _) => Ok(*size),
            (Dim::Variable(name), Some((variable, value))) if name == variable => Ok(value),
            (Dim::Variable(name), _) => {
                Err(format!("`{name}` has no value; write a size, or add sweep = {{ {name} = [...] }}"))
            }
        };
        fitting_shape(&self.0.iter().map(size).collect::<Result<Vec<_>, _>>()?)
    }
}

/// Narrows a shape to `usize`, unless it is empty or too large for a case.
pub(super) fn fitting_shape(sizes: &[u64]) -> Result<Vec<usize>, String> {
    if let Some(axis) = sizes.iter().position(|&size| size == 0) {
        return Err(format!("axis {axis} has size 0; every size must be at least 1"));
    }
    match sizes.iter().try_fold(1u64, |product, &size| product.checked_mul(size)) {
        Some(..=limits::ELEMENTS) => Ok(sizes.iter().map(|&size| size as usize).collect()),
        _ => Err(format!(
            "a {} tensor is too large: the limit is {} GiB per case, to fit wasm32's memory",
            shape_label(sizes),
            limits::CASE_BYTES >> 30
        )),
    }
}

impl From<&[usize]> for Dims {
    fn from(shape: &[usize]) -> Self {
        Self(shape.iter().map(|&size| Dim::Size(size as u64)).collect())
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Size(size) => size.fmt(f),
            Self::Variable(name) => name.fmt(f),
        }
    }
}

/// Such as `1, 3, 224, 224`, which parses back.
impl fmt::Display for Dims {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = self.0.iter().map(Dim::to_string).collect::<Vec<_>>().join(", ");
        // Without the comma, a lone variable named `nxn` would read as two axes.
        let is_ambiguous = self.0.len() == 1 && text.parse::<Self>().as_ref() != Ok(self);
        write!(f, "{text}{}", if is_ambiguous { "," } else { "" })
    }
}

impl FromStr for Dim {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let is_word = text.chars().all(|c| c.is_alphanumeric() || c == '_');
        match text.chars().next() {
            None => Err("a size is missing".into()),
            Some(first) if is_word && first.is_alphabetic() => Ok(Self::Variable(text.into())),
            // In `1,024` the comma groups thousands; reading it as two axes would be silent harm.
            Some('0') if text.len() > 1 => {
                Err(format!("`{text}` has a leading zero; write sizes without a thousands separator"))
            }
            Some(_) => text.parse().map(Self::Size).map_err(|_| {
                format!("`{text}` is not a size; write a whole number or a sweep variable's name")
            }),
        }
    }
}

/// Reads `1x3x224x224`, `1, 3, 224, 224`, `(1, 3, 224, 224)` and `torch.Size([1, 3, 224, 224])`.
impl FromStr for Dims {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let mut list = text.strip_prefix("torch.Size").unwrap_or(text).trim();
        for (open, close) in [('(', ')'), ('[', ']')] {
            let inside = list.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
            list = inside.unwrap_or(list).trim();
        }
        let items: Vec<&str> = if list.contains(',') {
            list.strip_suffix(',').unwrap_or(list).split(',').collect()
        } else if list.contains(['×', '*']) {
            list.split(['×', '*']).collect()
        } else if list.split(['x', 'X']).all(is_beside_x) {
            list.split(['x', 'X']).collect()
        } else {
            list.split_whitespace().collect()
        };
        if items.is_empty() {
            return Err("write a shape, such as 1x3x224x224".into());
        }
        items.into_iter().map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

/// A size or a one-letter variable. Between longer pieces, `x` is a letter of a name: `max_len`.
fn is_beside_x(item: &str) -> bool {
    item.parse().is_ok_and(|dim| matches!(dim, Dim::Size(_)) || item.trim().chars().count() == 1)
}

impl<'de> Deserialize<'de> for Dim {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DimVisitor)
    }
}

struct DimVisitor;

impl Visitor<'_> for DimVisitor {
    type Value = Dim;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number of at least 1, or a sweep variable's name")
    }

    fn visit_u64<E>(self, size: u64) -> Result<Dim, E> {
        Ok(Dim::Size(size))
    }

    fn visit_i64<E: de::Error>(self, size: i64) -> Result<Dim, E> {
        let refusal = |_| E::invalid_value(de::Unexpected::Signed(size), &self);
        u64::try_from(size).map(Dim::Size).map_err(refusal)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Dim, E> {
        text.parse().map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Dims {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(DimsVisitor)
    }
}

pub(super) struct DimsVisitor;

impl<'de> Visitor<'de> for DimsVisitor {
    type Value = Dims;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a shape, such as [1, 3, 224, 224]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Dims, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Dims)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Dims, E> {
        text.parse().map_err(E::custom)
    }
}
