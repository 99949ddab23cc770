//! The few calls of onnxruntime-web that the adapter makes.

use js_sys::{Array, Float32Array, Object, Promise, Reflect, Uint8Array};
use tensormark_protocol::CODE_MISSING;
use wasm_bindgen::prelude::*;

/// scripts/add-onnxruntime fetches this release.
pub const VERSION: &str = "1.31.1";
/// Relative to the worker, so a site may live under any path. It loads the .wasm beside it.
const SCRIPT: &str = "./onnxruntime/ort.wasm.bundle.min.mjs";
const REMEDY: &str = "Add it to the site with scripts/add-onnxruntime, then build the site again; \
    for the CLI, run: tensormark add-onnxruntime";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = import)]
    async fn import_module(url: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = String)]
    pub fn error_text(value: JsValue) -> String;

    /// Of the worker. This module's own script is a blob, against which no path resolves.
    #[wasm_bindgen(thread_local_v2, js_namespace = location, js_name = href)]
    static WORKER_URL: String;

    #[wasm_bindgen(js_name = URL)]
    type Url;
    #[wasm_bindgen(constructor, js_class = URL)]
    fn new(path: &str, base: &str) -> Url;

    type SessionFactory;
    #[wasm_bindgen(method, catch)]
    async fn create(this: &SessionFactory, model: &Uint8Array) -> Result<JsValue, JsValue>;

    pub type Session;
    #[wasm_bindgen(method, catch)]
    pub async fn run(this: &Session, feeds: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn release(this: &Session) -> Promise;

    pub type Tensor;
    #[wasm_bindgen(method, getter)]
    pub fn dims(this: &Tensor) -> Vec<usize>;
    /// Any typed array; only its buffer and byte range are used.
    #[wasm_bindgen(method, getter)]
    fn data(this: &Tensor) -> Uint8Array;
}

/// The module's exports.
pub struct Runtime(JsValue);

impl Runtime {
    /// The browser fetches and runs the script once per worker.
    pub async fn load() -> Result<Self, String> {
        let url = error_text(WORKER_URL.with(|base| Url::new(SCRIPT, base)).into());
        let exports = import_module(&url).await.map_err(|error| not_loaded(&error_text(error)))?;
        let version = error_text(property(&exports, &["env", "versions", "web"])?);
        if version != VERSION {
            return Err(format!(
                "{CODE_MISSING}the site has ONNX Runtime {version}, but needs {VERSION}. {REMEDY}"
            ));
        }
        Reflect::set(&property(&exports, &["env", "wasm"])?, &"numThreads".into(), &1.into())
            .map_err(error_text)?;
        Ok(Self(exports))
    }

    pub async fn session(&self, model: Vec<u8>) -> Result<Session, String> {
        let factory: SessionFactory = property(&self.0, &["InferenceSession"])?.unchecked_into();
        match factory.create(&model[..].into()).await.map_err(error_text) {
            Ok(session) => Ok(session.unchecked_into()),
            // The first session is what loads the .wasm.
            Err(error) if error.contains("no available backend") => Err(not_loaded(&error)),
            Err(error) => Err(error),
        }
    }

    pub fn tensor(&self, values: &[f32], shape: &[usize]) -> Result<JsValue, String> {
        let dims: Array = shape.iter().map(|&size| JsValue::from(size)).collect();
        let arguments = Array::of2(&Float32Array::from(values), &dims);
        let class: js_sys::Function = property(&self.0, &["Tensor"])?.unchecked_into();
        Reflect::construct(&class, &arguments).map_err(error_text)
    }
}

fn not_loaded(cause: &str) -> String {
    format!("{CODE_MISSING}ONNX Runtime did not load ({cause}). Check the connection. {REMEDY}")
}

impl Tensor {
    pub fn bytes(&self) -> Vec<u8> {
        let data = self.data();
        Uint8Array::new_with_byte_offset_and_length(&data.buffer(), data.byte_offset(), data.byte_length())
            .to_vec()
    }
}

pub fn property(object: &JsValue, path: &[&str]) -> Result<JsValue, String> {
    path.iter()
        .try_fold(object.clone(), |object, &key| Reflect::get(&object, &key.into()))
        .map_err(error_text)
}
