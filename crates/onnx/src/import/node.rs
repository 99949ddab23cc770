//! One node, with its attributes and what is known about its inputs.

use rten_onnx::onnx::{AttributeProto, GraphProto, NodeProto};

use super::file::is_standard;
use super::tensor::{MISFIT, Tensor};

pub struct Node<'a> {
    pub proto: &'a NodeProto,
    /// With its domain, unless that is the standard one or ONNX Runtime's.
    pub op: String,
    pub opset: i64,
    /// `None` where an optional input is not given; an error where its shape is unknown.
    pub inputs: Vec<Option<Result<Tensor, String>>>,
}

impl<'a> Node<'a> {
    pub fn new(proto: &'a NodeProto, opset: i64) -> Self {
        let op_type = proto.op_type.as_deref().filter(|op| !op.trim().is_empty()).unwrap_or("untyped");
        let op = match proto.domain.as_deref() {
            Some(domain) if !is_standard(Some(domain)) && domain != "com.microsoft" => {
                format!("{domain}.{op_type}")
            }
            _ => op_type.into(),
        };
        Self { proto, op, opset, inputs: Vec::new() }
    }

    /// A node without a name goes by its first output.
    pub fn name(&self) -> &'a str {
        let mut names = self.proto.name.iter().chain(&self.proto.output);
        names.find(|name| !name.is_empty()).map_or("unnamed", String::as_str)
    }

    pub fn subgraphs(&self) -> impl Iterator<Item = &'a GraphProto> {
        self.proto.attribute.iter().filter_map(|attribute| attribute.g.as_ref())
    }

    pub fn is_constant(&self) -> bool {
        let fixed = |input: &Result<Tensor, _>| input.as_ref().is_ok_and(|tensor| tensor.constant);
        let varies = self.op.starts_with("Random") || self.subgraphs().next().is_some();
        matches!(self.op.as_str(), "Shape" | "Size") || (self.inputs.iter().flatten().all(fixed) && !varies)
    }

    pub fn optional(&self, position: usize) -> Result<Option<&Tensor>, String> {
        let input = self.inputs.get(position).and_then(Option::as_ref);
        input.map(|input| input.as_ref().map_err(String::clone)).transpose()
    }

    pub fn input(&self, position: usize) -> Result<&Tensor, String> {
        self.optional(position)?.ok_or_else(|| MISFIT.into())
    }

    /// The two inputs of a product or sum. Quantized forms have scales and zero points between them.
    pub fn operands(&self) -> Result<[&Tensor; 2], String> {
        Ok([
            self.input(0)?,
            self.input(if self.op.starts_with("QLinear") || self.op == "QGemm" { 3 } else { 1 })?,
        ])
    }

    /// A list that older opsets hold in an attribute, and newer ones in an input.
    pub fn argument(&self, name: &str, position: usize) -> Result<Option<Tensor>, String> {
        let Some(attribute) = self.attribute(name) else { return Ok(self.optional(position)?.cloned()) };
        let integers = attribute.ints.iter().chain(&attribute.i).map(|&value| value as f64);
        Ok(Some(Tensor::list(integers.chain(attribute.floats.iter().map(|&value| value.into())))))
    }

    /// In order, each once. Without a list a reduction takes every axis.
    pub fn reduced_axes(&self) -> Result<Vec<usize>, String> {
        let x = self.input(0)?;
        let listed = self.argument("axes", 1)?.map(|axes| axes.integers()).transpose()?.unwrap_or_default();
        if listed.is_empty() && !self.flag("noop_with_empty_axes") {
            return Ok((0..x.shape.len()).collect());
        }
        let mut axes = listed.into_iter().map(|axis| x.axis(axis)).collect::<Result<Vec<_>, _>>()?;
        axes.sort_unstable();
        axes.dedup();
        Ok(axes)
    }

    pub fn attribute(&self, name: &str) -> Option<&'a AttributeProto> {
        self.proto.attribute.iter().find(|attribute| attribute.name.as_deref() == Some(name))
    }

    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name).map(|attribute| attribute.i.unwrap_or(0))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.int(name).is_some_and(|value| value != 0)
    }

    pub fn ints(&self, name: &str) -> Option<&'a [i64]> {
        self.attribute(name).map(|attribute| &attribute.ints[..])
    }

    pub fn float(&self, name: &str) -> Option<f32> {
        self.attribute(name).map(|attribute| attribute.f.unwrap_or(0.0))
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.attribute(name)?.s.as_deref()
    }
}
