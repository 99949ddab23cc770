//! Options written as one number, or as one per axis.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::problem::require;
use crate::{Problem, limits};

/// One number for all, or a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum PerAxis<T = u64> {
    All(u64),
    Each(Vec<T>),
}

/// One number, one per axis, or a `[begin, end]` pair per axis.
pub type Padding = PerAxis<PerAxis>;

pub(super) fn option_value(field: &str, value: u64, least: u64) -> Result<usize, Problem> {
    let most = limits::OPTION_VALUE;
    require!(value >= least, field, "{field} must be at least {least}, not {value}");
    require!(value <= most, field, "{field} {value} is over the limit of {most}");
    Ok(value as usize)
}

impl<T: Clone + From<u64>> PerAxis<T> {
    fn spread<const N: usize>(&self, field: &str) -> Result<[T; N], Problem> {
        match self {
            Self::All(value) => Ok(std::array::from_fn(|_| T::from(*value))),
            Self::Each(list) => list.clone().try_into().map_err(|_| {
                Problem::new(field, format!("give one number or a list of {N}, not {}", list.len()))
            }),
        }
    }
}

impl PerAxis {
    pub(super) fn resolve<const N: usize>(&self, field: &str, least: u64) -> Result<[usize; N], Problem> {
        let mut values = [0; N];
        for (slot, value) in values.iter_mut().zip(self.spread::<N>(field)?) {
            *slot = option_value(field, value, least)?;
        }
        Ok(values)
    }

    /// `None` where every value is the option's default.
    pub fn unless_all(values: &[usize], default: usize) -> Option<Self> {
        values.iter().any(|&value| value != default).then(|| Self::of(values))
    }

    /// The shortest way to write these values.
    pub fn of(values: &[usize]) -> Self {
        match values {
            [first, rest @ ..] if rest.iter().all(|value| value == first) => Self::All(*first as u64),
            _ => Self::Each(values.iter().map(|&value| value as u64).collect()),
        }
    }
}

impl Padding {
    pub(super) fn resolve_pairs<const N: usize>(&self) -> Result<[(usize, usize); N], Problem> {
        let mut pairs = [(0, 0); N];
        for (pair, sides) in pairs.iter_mut().zip(self.spread::<N>("padding")?) {
            *pair = sides.resolve::<2>("padding", 0)?.into();
        }
        Ok(pairs)
    }

    /// `None` where nothing is padded.
    pub fn unless_none(pairs: &[(usize, usize)]) -> Option<Self> {
        pairs.iter().any(|&pair| pair != (0, 0)).then(|| Self::of_pairs(pairs))
    }

    /// The shortest way to write these `(begin, end)` pairs.
    pub fn of_pairs(pairs: &[(usize, usize)]) -> Self {
        if pairs.iter().any(|(begin, end)| begin != end) {
            let both = |&(begin, end): &(usize, usize)| PerAxis::Each(vec![begin as u64, end as u64]);
            return Self::Each(pairs.iter().map(both).collect());
        }
        match PerAxis::of(&pairs.iter().map(|pair| pair.0).collect::<Vec<_>>()) {
            PerAxis::All(value) => Self::All(value),
            PerAxis::Each(values) => Self::Each(values.into_iter().map(PerAxis::All).collect()),
        }
    }
}

impl<T> From<u64> for PerAxis<T> {
    fn from(value: u64) -> Self {
        Self::All(value)
    }
}

/// As in TOML.
impl<T: fmt::Display> fmt::Display for PerAxis<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All(value) => value.fmt(f),
            Self::Each(list) => {
                write!(f, "[{}]", list.iter().map(T::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PerAxis<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PerAxisVisitor(PhantomData))
    }
}

struct PerAxisVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for PerAxisVisitor<T> {
    type Value = PerAxis<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a whole number that is not negative, or a list with one per axis")
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(PerAxis::All(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        let refusal = |_| E::invalid_value(de::Unexpected::Signed(value), &self);
        u64::try_from(value).map(PerAxis::All).map_err(refusal)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(PerAxis::Each)
    }
}
