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
pub enum ImportOutcome {
    Imported(Imported),
    /// The symbolic dimensions that have no size yet, in the model's order.
    NeedsDims(Vec<String>),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    /// Valid, with one case per distinct layer, and every other node in its `left_out`.
    pub suite: Box<Suite>,
}

impl Imported {
    /// One line per type and reason.
    pub fn left_out_lines(&self) -> Vec<String> {
        self.suite.left_out.iter().map(ToString::to_string).collect()
    }

    pub fn left_out_nodes(&self) -> usize {
        self.suite.left_out.iter().map(|part| part.nodes.len()).sum()
    }
}
