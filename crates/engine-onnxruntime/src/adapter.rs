//! Runs each case in a session of its own.

use js_sys::{Object, Reflect};
use tensormark_onnx::graph::{OUTPUT, OneNode, one_node};
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{DType, Engine};
use tensormark_worker::{Adapter, Kernel};
use wasm_bindgen::{JsCast, JsValue};

use crate::bindings::{Runtime, Session, Tensor, VERSION, error_text, property};

const NOTE: &str = "Each call includes copying the inputs into ONNX Runtime and the output back. \
    Weights are constants, prepared before timing.";

pub struct OnnxRuntime;

pub struct SessionKernel {
    runtime: Runtime,
    session: Session,
    feeds: Object,
    output_dtype: DType,
}

impl Adapter for OnnxRuntime {
    const ENGINE: Engine = Engine::OnnxRuntime;
    type Kernel = SessionKernel;

    /// [`Runtime::load`] refuses any other version.
    fn crates() -> String {
        format!("onnxruntime-web={VERSION}")
    }

    async fn load(Task { case, seed, .. }: &Task) -> Result<(SessionKernel, Loaded), String> {
        let runtime = Runtime::load().await?;
        let (OneNode { model, feeds: inputs }, feeds) = (one_node(case, *seed)?, Object::new());
        for input in inputs {
            let tensor = runtime.tensor(&input.values, &input.shape)?;
            Reflect::set(&feeds, &input.name.into(), &tensor).map_err(error_text)?;
        }
        let session = runtime.session(model).await?;
        let stored_bytes =
            case.inputs.iter().map(|input| (input.stored_len() * size_of::<f32>()) as u64).sum();
        let kernel = SessionKernel { runtime, session, feeds, output_dtype: case.output_dtype(DType::F32) };
        Ok((kernel, Loaded { stored_bytes, notes: vec![NOTE.into()] }))
    }

    async fn vary(kernel: &SessionKernel, Task { case, seed, .. }: &Task) -> Result<Object, String> {
        let values = case.stored_values(*seed, 0, |value| value as f32);
        let (feeds, name) = (Object::assign(&Object::new(), &kernel.feeds), case.kind.signature().inputs[0]);
        let tensor = kernel.runtime.tensor(&values, &case.inputs[0].shape())?;
        Reflect::set(&feeds, &name.into(), &tensor).map_err(error_text)?;
        Ok(feeds)
    }
}

impl Kernel for SessionKernel {
    /// The feeds, by name.
    type Inputs = Object;
    /// The outputs, by name.
    type Output = JsValue;

    fn inputs(&self) -> &Object {
        &self.feeds
    }

    async fn call_with(&self, feeds: &Object) -> Result<JsValue, String> {
        self.session.run(feeds).await.map_err(error_text)
    }

    fn casts(&self) -> Result<(), String> {
        Err("onnxruntime has no precision bridge".into())
    }

    fn read(&self, outputs: JsValue) -> Result<HostTensor, String> {
        let output: Tensor = property(&outputs, &[OUTPUT])?.unchecked_into();
        Ok(HostTensor { shape: output.dims(), dtype: self.output_dtype, bytes: output.bytes() })
    }
}

/// A session's memory is inside the runtime, where no garbage collector looks.
impl Drop for SessionKernel {
    fn drop(&mut self) {
        drop(self.session.release());
    }
}
