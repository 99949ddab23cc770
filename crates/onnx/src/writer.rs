//! Writes small ONNX models.

use rten_onnx::onnx::{
    AttributeProto, AttributeType, DataType, Dimension, GraphProto, ModelProto, NodeProto,
    OperatorSetIdProto, TensorProto, TensorShapeProto, TypeProto, TypeProtoTensor, ValueInfoProto,
};

const IR_VERSION: i64 = 10;
/// The domain of ONNX Runtime's own operators.
pub const CONTRIB: &str = "com.microsoft";

#[derive(Clone)]
pub enum Attribute {
    Int(i64),
    Ints(Vec<i64>),
    Float(f32),
    Text(&'static str),
    Graph(GraphProto),
}

pub fn model(graph: GraphProto, opset: i64) -> Vec<u8> {
    let import = |(domain, version): (&str, i64)| OperatorSetIdProto {
        domain: Some(domain.into()),
        version: Some(version),
    };
    let model = ModelProto {
        ir_version: Some(IR_VERSION),
        graph: Some(graph),
        opset_import: [("", opset), (CONTRIB, 1)].map(import).into(),
        ..ModelProto::default()
    };
    model.write_buf().expect("writing to memory cannot fail")
}

pub fn node(op: &str, inputs: &[&str], output: &str, attributes: &[(&str, Attribute)]) -> NodeProto {
    NodeProto {
        op_type: Some(op.into()),
        input: inputs.iter().map(|&name| name.into()).collect(),
        output: vec![output.into()],
        attribute: attributes.iter().map(|(name, value)| attribute(name, value.clone())).collect(),
        ..NodeProto::default()
    }
}

fn attribute(name: &str, value: Attribute) -> AttributeProto {
    let of = |kind| AttributeProto { name: Some(name.into()), r#type: Some(kind), ..Default::default() };
    match value {
        Attribute::Int(value) => AttributeProto { i: Some(value), ..of(AttributeType::INT) },
        Attribute::Ints(ints) => AttributeProto { ints, ..of(AttributeType::INTS) },
        Attribute::Float(value) => AttributeProto { f: Some(value), ..of(AttributeType::FLOAT) },
        Attribute::Text(text) => AttributeProto { s: Some(text.into()), ..of(AttributeType::STRING) },
        Attribute::Graph(graph) => AttributeProto { g: Some(graph), ..of(AttributeType::GRAPH) },
    }
}

/// An input or output of a graph.
pub fn value(name: &str, data_type: DataType, shape: &[usize]) -> ValueInfoProto {
    let dim = integers(shape).into_iter().map(|size| Dimension { dim_value: Some(size), dim_param: None });
    let shape = Some(TensorShapeProto { dim: dim.collect() });
    let tensor_type = Some(TypeProtoTensor { elem_type: Some(data_type), shape });
    ValueInfoProto { name: Some(name.into()), r#type: Some(TypeProto { tensor_type, sequence: None }) }
}

pub fn floats(name: &str, shape: &[usize], values: &[f32]) -> TensorProto {
    constant(name, DataType::FLOAT, shape, bytemuck::cast_slice(values))
}

pub fn list(name: &str, values: &[i64]) -> TensorProto {
    constant(name, DataType::INT64, &[values.len()], bytemuck::cast_slice(values))
}

fn constant(name: &str, data_type: DataType, shape: &[usize], bytes: &[u8]) -> TensorProto {
    TensorProto {
        name: Some(name.into()),
        data_type: Some(data_type),
        dims: integers(shape),
        raw_data: Some(bytes.to_vec().into()),
        ..TensorProto::default()
    }
}

pub fn integers(sizes: &[usize]) -> Vec<i64> {
    sizes.iter().map(|&size| size as i64).collect()
}
