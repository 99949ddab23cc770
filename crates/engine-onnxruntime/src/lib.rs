//! ONNX Runtime Web, the yardstick: each case is a graph of one node.

#[cfg(all(feature = "onnxruntime", target_arch = "wasm32"))]
mod adapter;
#[cfg(all(feature = "onnxruntime", target_arch = "wasm32"))]
mod bindings;
pub mod graph;
pub mod writer;

#[cfg(all(feature = "onnxruntime", target_arch = "wasm32"))]
pub use adapter::OnnxRuntime;
