//! Arithmetic on the small tensors from which a model computes its shapes.
//!
//! rten-shape-inference follows only 32-bit integers, but exporters also go through floats.

use rten_onnx::onnx::DataType;

use super::node::Node;
use super::tensor::{MOST_VALUES, Tensor};

/// The values of an element-wise node's output, if those of its inputs are known.
pub fn values(node: &Node, output: &Tensor) -> Option<Vec<f64>> {
    let len = Some(output.len()).filter(|&len| len <= MOST_VALUES)?;
    let operand = |position: usize, index: usize| match node.input(position).ok()?.values.as_deref()? {
        [only] => Some(*only),
        values => (values.len() == len).then(|| values[index]),
    };
    let element = |index| {
        let (a, b) = (operand(0, index)?, || operand(1, index));
        let value = match (node.op.as_str(), node.inputs.len()) {
            ("Cast", _) if node.int("to") == Some(DataType::BOOL.0.into()) => (a != 0.0).into(),
            ("Identity" | "Cast" | "CastLike" | "Expand", _) => a,
            ("Neg", _) => -a,
            ("Floor", _) => a.floor(),
            ("Ceil", _) => a.ceil(),
            ("Sqrt", _) => a.sqrt(),
            ("Not", _) => (a == 0.0).into(),
            ("Add", _) => a + b()?,
            ("Sub", _) => a - b()?,
            ("Mul", _) => a * b()?,
            ("Div", _) => a / b()?,
            ("Mod", _) if !node.flag("fmod") => a - (a / b()?).floor() * b()?,
            ("Min", 2) => a.min(b()?),
            ("Max", 2) => a.max(b()?),
            ("Equal", _) => (a == b()?).into(),
            ("Less", _) => (a < b()?).into(),
            ("Greater", _) => (a > b()?).into(),
            ("Where", _) => operand(if a != 0.0 { 1 } else { 2 }, index)?,
            _ => return None,
        };
        value.is_finite().then(|| if output.float { (value as f32).into() } else { value.trunc() })
    };
    (0..len).map(element).collect()
}
