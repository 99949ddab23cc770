//! The ONNX Runtime worker.

use tensormark::engines::onnxruntime::OnnxRuntime;

tensormark::engine_worker!(OnnxRuntime);
