//! ONNX files: reading a model into a suite, and writing a case as a graph of one node.
//!
//! It must not know any engine's library.

pub mod graph;
mod import;
pub mod writer;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tensormark_suite::Suite;

pub use self::import::import;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ImportRequest {
    /// Becomes the suite's name.
    pub name: String,
    /// A size for each symbolic dimension of the model's inputs.
    pub dims: BTreeMap<String, u64>,
}

/// What the page sends to its importer.
#[cfg(target_arch = "wasm32")]
#[derive(Serialize, Deserialize)]
pub struct FileRequest(pub ImportRequest, #[serde(with = "serde_wasm_bindgen::preserve")] pub web_sys::Blob);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "there is one outcome per file")]
pub enum ImportOutcome {
    Imported(Imported),
    /// The symbolic dimensions that have no size yet, in the model's order.
    NeedsDims(Vec<String>),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    /// Valid, with one case per distinct layer.
    pub suite: Suite,
    pub left_out: Vec<LeftOut>,
}

/// A node that no case stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub node: String,
    pub op_type: String,
    pub reason: String,
}

impl Imported {
    /// One line per type and reason, with all its nodes: `2 × Tanh (the reason): first, second`.
    pub fn left_out_lines(&self) -> Vec<String> {
        let mut groups = BTreeMap::<_, Vec<&str>>::new();
        for LeftOut { node, op_type, reason } in &self.left_out {
            groups.entry((reason, op_type)).or_default().push(node);
        }
        let line = |((reason, op_type), nodes): (_, Vec<&str>)| {
            format!("{} × {op_type} ({reason}): {}", nodes.len(), nodes.join(", "))
        };
        groups.into_iter().map(line).collect()
    }
}
