//! The ONNX Runtime worker.

use tensormark_engine_onnxruntime::OnnxRuntime;

tensormark_worker::engine_worker!(OnnxRuntime);
