//! Symbolic dimensions: the user gives each a size, by name.

use std::collections::{BTreeMap, HashSet};

use rten_onnx::onnx::{GraphProto, ValueInfoProto};

use super::tensor::{MOST_ELEMENTS, Tensor, is_float};

pub type Sizes = BTreeMap<String, u64>;

enum Size {
    Fixed(i64),
    Named(String),
}

/// The dimensions that still need a size. A size for any other name is a mistake.
pub fn missing(graph: &GraphProto, given: &Sizes) -> Result<Vec<String>, String> {
    // Old models list their weights among the inputs.
    let weights: HashSet<_> = graph.initializer.iter().map(|weight| &weight.name).collect();
    let inputs = graph.input.iter().filter(|input| !weights.contains(&input.name));
    let mut seen = HashSet::new();
    let new_name = |size| match size {
        Size::Named(name) if seen.insert(name.clone()) => Some(name),
        _ => None,
    };
    let mut names: Vec<_> = inputs.filter_map(sizes).flatten().filter_map(new_name).collect();
    for (name, &size) in given {
        if !seen.contains(name) {
            let known = match names.is_empty() {
                true => "all their sizes are fixed".into(),
                false => format!("they have {}", names.join(", ")),
            };
            return Err(format!("the model's inputs have no dimension `{name}`; {known}"));
        }
        if size > MOST_ELEMENTS as u64 {
            return Err(format!("{name} = {size} is over the limit of {MOST_ELEMENTS}"));
        }
    }
    names.retain(|name| !given.contains_key(name));
    Ok(names)
}

/// The tensor as the file declares it, if every size is known.
pub fn declared(info: &ValueInfoProto, given: &Sizes) -> Option<Tensor> {
    let resolve = |size| match size {
        Size::Fixed(size) => Some(size),
        Size::Named(name) => given.get(&name).map(|&size| size as i64),
    };
    let shape: Option<Vec<_>> = sizes(info)?.into_iter().map(resolve).collect();
    let float = is_float(info.r#type.as_ref()?.tensor_type.as_ref()?.elem_type?);
    Some(Tensor { float, ..Tensor::new(&shape?).ok()? })
}

fn sizes(info: &ValueInfoProto) -> Option<Vec<Size>> {
    let shape = info.r#type.as_ref()?.tensor_type.as_ref()?.shape.as_ref()?;
    let sizes =
        shape.dim.iter().enumerate().map(|(axis, dim)| match (dim.dim_value, dim.dim_param.as_deref()) {
            (Some(size @ 0..), _) => Size::Fixed(size),
            (_, Some(name)) if !matches!(name, "" | "?") => Size::Named(name.into()),
            _ => Size::Named(format!("{}_dim{axis}", info.name.as_deref().unwrap_or_default())),
        });
    Some(sizes.collect())
}
