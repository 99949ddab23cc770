//! One input tensor: how it is filled, and how it is viewed.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::dims::DimsVisitor;
use crate::keyword::keywords;
use crate::problem::require;
use crate::{Dims, Layout, Number, Problem, View, ViewSpec, limits};

keywords! {
    #[derive(Default)]
    pub enum Fill {
        /// From -1 to 1.
        #[default]
        Uniform = "uniform",
        Normal = "normal",
        Ones = "ones",
        Zeros = "zeros",
    }
}

/// An input as written: a bare shape, or this table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema), schemars(transform = or_bare_shape))]
#[serde(remote = "Self", deny_unknown_fields)]
pub struct InputSpec {
    /// As stored, before any view.
    pub shape: Dims,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fill: Option<Fill>,
    /// Row-major numbers in place of `fill`, repeated to fill the shape.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Number>>,
    /// Each value becomes `value * scale + offset`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<f64>,
    /// Steps applied in order, without copying.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub view: Vec<ViewSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub stored_shape: Vec<usize>,
    pub fill: Fill,
    /// Replaces `fill` unless empty.
    pub values: Vec<Number>,
    pub scale: f64,
    pub offset: f64,
    pub view: Vec<View>,
}

impl Input {
    pub fn layout(&self) -> Layout {
        self.view.iter().fold(Layout::contiguous(&self.stored_shape), Layout::viewed)
    }

    /// The shape that the operation sees.
    pub fn shape(&self) -> Vec<usize> {
        self.layout().shape
    }

    pub fn stored_len(&self) -> usize {
        self.stored_shape.iter().product()
    }

    pub fn to_spec(&self) -> InputSpec {
        InputSpec {
            shape: self.stored_shape[..].into(),
            fill: (self.fill != Fill::Uniform).then_some(self.fill),
            values: (!self.values.is_empty()).then(|| self.values.clone()),
            scale: (self.scale != 1.0).then_some(self.scale),
            offset: (self.offset != 0.0).then_some(self.offset),
            view: self.view.iter().map(View::to_spec).collect(),
        }
    }
}

impl InputSpec {
    pub(super) fn uses(&self, variable: &str) -> bool {
        let in_view = |step: &_| matches!(step, ViewSpec::Broadcast(to) if to.uses(variable));
        self.shape.uses(variable) || self.view.iter().any(in_view)
    }

    pub(super) fn resolve(&self, binding: Option<(&str, u64)>) -> Result<Input, Problem> {
        let mut input = Input {
            stored_shape: self.shape.resolve(binding).map_err(|why| Problem::new("shape", why))?,
            fill: self.fill.unwrap_or_default(),
            values: self.values.clone().unwrap_or_default(),
            scale: self.scale.unwrap_or(1.0),
            offset: self.offset.unwrap_or(0.0),
            view: Vec::new(),
        };
        if let Some(values) = &self.values {
            let (given, room) = (values.len(), input.stored_len());
            require!(self.fill.is_none(), "values", "give `values` or `fill`, not both");
            require!(given > 0, "values", "give at least one value");
            require!(given <= room, "values", "{given} values do not fit a shape of {room}");
        }
        require!(input.scale.is_finite(), "scale", "must be a finite number");
        require!(input.offset.is_finite(), "offset", "must be a finite number");
        let most = limits::VIEW_STEPS;
        require!(self.view.len() <= most, "view", "the limit is {most} view steps");
        for (index, step) in self.view.iter().enumerate() {
            let step = step.resolve(&input.shape(), binding);
            input.view.push(step.map_err(|why| Problem::new(format!("view[{index}]"), why))?);
        }
        Ok(input)
    }
}

impl From<Dims> for InputSpec {
    fn from(shape: Dims) -> Self {
        Self { shape, ..Self::default() }
    }
}

impl Serialize for InputSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == Self::from(self.shape.clone()) {
            self.shape.serialize(serializer)
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for InputSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(InputVisitor)
    }
}

struct InputVisitor;

impl<'de> Visitor<'de> for InputVisitor {
    type Value = InputSpec;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a shape, such as [1, 3, 224, 224], or a table with `shape`")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<InputSpec, A::Error> {
        DimsVisitor.visit_seq(list).map(InputSpec::from)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<InputSpec, E> {
        DimsVisitor.visit_str(text).map(InputSpec::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<InputSpec, A::Error> {
        InputSpec::deserialize(MapAccessDeserializer::new(table))
    }
}

#[cfg(feature = "files")]
fn or_bare_shape(table: &mut schemars::Schema) {
    *table = schemars::json_schema!({ "anyOf": [{ "$ref": "#/$defs/Dims" }, { "type": "string" }, table] });
}
