//! Arithmetic on the small tensors from which a model computes its shapes.
//!
//! rten-shape-inference follows only 32-bit integers, but exporters also go through floats.

use rten_onnx::onnx::DataType;

use super::node::Node;
use super::tensor::{MOST_VALUES, Tensor};

/// The values of a node's output, if those of its inputs are known.
pub fn values(node: &Node, output: &Tensor) -> Option<Vec<f64>> {
    match node.op.as_str() {
        _ if output.len() > MOST_VALUES => None,
        "Slice" | "Transpose" => rearranged(node, output),
        _ => elementwise(node, output),
    }
}

/// PyTorch exports every padding as a small matrix that is reversed and transposed.
fn rearranged(node: &Node, output: &Tensor) -> Option<Vec<f64>> {
    let x = node.input(0).ok()?;
    let values = x.values.as_ref()?;
    let (mut strides, mut offset) = (Vec::new(), 0_i64);
    let dense = |axis: usize| x.shape[axis + 1..].iter().product::<usize>() as i64;
    if node.op == "Transpose" {
        let reversed = || (0..x.shape.len() as i64).rev().collect();
        for axis in node.ints("perm").map_or_else(reversed, <[i64]>::to_vec) {
            strides.push(dense(x.axis(axis).ok()?));
        }
    } else {
        let list = |name, position| node.argument(name, position).ok()??.integers().ok();
        let nth = |list: &Option<Vec<i64>>, index| list.as_ref()?.get(index).copied();
        let (axes, steps) = (list("axes", 3), list("steps", 4));
        strides.extend((0..x.shape.len()).map(dense));
        for (index, start) in list("starts", 1)?.into_iter().enumerate() {
            let axis = x.axis(nth(&axes, index).unwrap_or(index as i64)).ok()?;
            let size = x.shape[axis] as i64;
            offset += (if start < 0 { start + size } else { start }).min(size - 1).max(0) * dense(axis);
            strides[axis] = dense(axis).saturating_mul(nth(&steps, index).unwrap_or(1));
        }
    }
    let element = |mut rest: usize| {
        let mut place = offset;
        for (&size, &stride) in output.shape.iter().zip(&strides).rev() {
            place = place.checked_add(stride.checked_mul((rest % size) as i64)?)?;
            rest /= size;
        }
        values.get(usize::try_from(place).ok()?).copied()
    };
    (0..output.len()).map(element).collect()
}

fn elementwise(node: &Node, output: &Tensor) -> Option<Vec<f64>> {
    let len = output.len();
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
