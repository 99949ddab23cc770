//! ONNX Runtime Web, the yardstick: each case is a graph of one node.
//!
//! It must not know any other engine, or the right answer.
#![cfg(target_arch = "wasm32")]

mod adapter;
mod bindings;

pub use adapter::OnnxRuntime;
