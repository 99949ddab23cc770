//! Places in a suite, written as problems name them: `cases[0].inputs[1].shape`.

pub fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty())
}

pub fn join(parent: &str, key: &str) -> String {
    if parent.is_empty() { key.into() } else { format!("{parent}.{key}") }
}

pub fn item(list: &str, index: usize) -> String {
    format!("{list}[{index}]")
}

/// The table or list that holds this place, and the key or index within it.
pub fn split(path: &str) -> (&str, &str) {
    path.trim_end_matches(']').rsplit_once(['.', '[']).unwrap_or(("", path))
}

/// Whether `path` is `outer`, or lies inside it.
pub fn is_within(path: &str, outer: &str) -> bool {
    let at_boundary = |rest: &str| outer.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']);
    path.strip_prefix(outer).is_some_and(at_boundary)
}

/// Whether this is an item of a case's inputs.
pub fn is_input(path: &str) -> bool {
    split(split(path).0).1 == "inputs"
}

/// Which item of `list` holds this place.
pub fn index_in(path: &str, list: &str) -> Option<usize> {
    path.strip_prefix(list)?.strip_prefix('[')?.split_once(']')?.0.parse().ok()
}
