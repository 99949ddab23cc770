//! Carries shapes through the graph, from its inputs and weights.

use std::collections::HashMap;

use tensormark_suite::shape_label;

use super::dims::{self, Sizes};
use super::file::Model;
use super::infer::{self, is_among};
use super::node::Node;
use super::tensor::{MISMATCH, Tensor};

pub struct Graph<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The first node that cannot take the sizes of its inputs, in words.
    pub mismatch: Option<String>,
    /// An error says why the tensor's shape is unknown.
    tensors: HashMap<&'a str, Result<Tensor, String>>,
    makers: HashMap<&'a str, usize>,
    /// How often each tensor is read, by a node or as an output of the model.
    reads: HashMap<&'a str, usize>,
}

impl<'a> Graph<'a> {
    pub fn new(model: &'a Model, sizes: &Sizes) -> Self {
        let (file, named) = (&model.graph, |name: &'a Option<String>| name.as_deref().unwrap_or_default());
        let inputs = file.input.iter().map(|input| {
            let name = named(&input.name);
            let unusable = || format!("the shape of the input `{name}` is not declared, or is too large");
            (name, dims::declared(input, sizes).ok_or_else(unusable))
        });
        let weights = file.initializer.iter().map(|weight| (named(&weight.name), Tensor::stored(weight)));
        let mut graph = Self {
            nodes: Vec::new(),
            mismatch: None,
            tensors: inputs.chain(weights).collect(),
            makers: HashMap::new(),
            reads: file.output.iter().map(|output| (named(&output.name), 1)).collect(),
        };
        let declared = file.value_info.iter().chain(&file.output);
        let declared = declared.filter_map(|info| Some((named(&info.name), dims::declared(info, sizes)?)));
        let declared = declared.collect();
        file.node.iter().for_each(|proto| graph.push(Node::new(proto, model.opset), &declared));
        graph
    }

    /// `declared` is the file's own word on shapes, for outputs that cannot be inferred.
    fn push(&mut self, mut node: Node<'a>, declared: &HashMap<&str, Tensor>) {
        for name in &node.proto.input {
            *self.reads.entry(name).or_default() += 1;
            let undefined = || Err(format!("no earlier node makes `{name}`"));
            let tensor = || self.tensors.get(name.as_str()).cloned().unwrap_or_else(undefined);
            node.inputs.push((!name.is_empty()).then(tensor));
        }
        let outputs = infer::outputs(&node);
        if outputs.as_ref().is_err_and(|why| why == MISMATCH) {
            self.mismatch.get_or_insert_with(|| mismatch_text(&node));
        }
        let inherited = node.inputs.iter().flatten().find_map(|input| input.as_ref().err());
        let unknown = inherited.cloned().unwrap_or_else(|| {
            let why = outputs.as_ref().err().map_or(infer::NO_RULE, String::as_str);
            format!("shapes are unknown after the {} node `{}`: {why}", node.op, node.name())
        });
        let (mut outputs, constant) = (outputs.unwrap_or_default().into_iter(), node.is_constant());
        for name in &node.proto.output {
            let tensor = outputs.next().or_else(|| declared.get(name.as_str()).cloned());
            let tensor = tensor.map(|tensor| Tensor { constant, ..tensor });
            self.tensors.insert(name, tensor.ok_or_else(|| unknown.clone()));
            self.makers.insert(name, self.nodes.len());
        }
        self.nodes.push(node);
    }

    pub fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.tensors.get(name)?.as_ref().ok()
    }

    /// The node that makes this tensor, with its place, if it is one of these operators.
    pub fn made_by(&self, name: &str, ops: &str) -> Option<(usize, &Node<'a>)> {
        let index = *self.makers.get(name)?;
        is_among(&self.nodes[index].op, ops).then(|| (index, &self.nodes[index]))
    }

    /// Whether nothing but `readers` needs what this node makes.
    pub fn feeds_only(&self, node: usize, readers: &[usize]) -> bool {
        let inputs = || readers.iter().flat_map(|&reader| &self.nodes[reader].proto.input);
        self.nodes[node].proto.output.iter().all(|name| {
            self.reads.get(name.as_str()) == Some(&inputs().filter(|input| *input == name).count())
        })
    }
}

fn mismatch_text(node: &Node) -> String {
    let size = |(position, input): (usize, &Tensor)| match &input.values {
        Some(values) if position == 1 && is_among(&node.op, "Reshape Expand") => {
            format!("the shape {values:?}")
        }
        _ if input.shape.is_empty() => "a scalar".into(),
        _ => shape_label(&input.shape),
    };
    let sizes: Vec<_> = node.inputs.iter().flatten().flatten().enumerate().map(size).collect();
    format!("the {} node `{}` gets {}, which do not fit together", node.op, node.name(), sizes.join(" and "))
}
