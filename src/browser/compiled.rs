//! One compiled copy of a module.

use std::rc::Rc;

use js_sys::{Array, Uint8Array, WebAssembly};
use tensormark_run::WorkerError;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::error_text;
use super::site::{Code, not_loaded};

/// The browser optimizes it while it runs, and every instance in any worker gets that code.
pub struct CompiledCode {
    pub(super) code: Rc<Code>,
    module: JsValue,
}

impl CompiledCode {
    pub(super) async fn of(code: Rc<Code>) -> Result<Self, WorkerError> {
        let module = JsFuture::from(WebAssembly::compile(&unique_copy(&code.wasm))).await;
        Ok(Self { module: module.map_err(|error| did_not_start(&code, &error_text(&error)))?, code })
    }

    /// As web/worker.js takes it.
    pub(super) fn message(&self) -> Array {
        Array::of2(&self.code.glue, &self.module)
    }
}

/// Only a build of the user's can be to blame for not starting: the site's own are known to.
pub(super) fn did_not_start(code: &Code, cause: &str) -> WorkerError {
    match &code.site_name {
        Some(name) => WorkerError::Unavailable(not_loaded(name, cause)),
        None => WorkerError::Crashed(format!("the module did not start: {cause}")),
    }
}

/// Browsers reuse the compiled code of identical bytes, so add a custom section that no copy shares.
fn unique_copy(wasm: &Uint8Array) -> Uint8Array {
    let mark = js_sys::Math::random().to_le_bytes();
    // The section's id and size, then a name of no bytes.
    let section = [&[0, mark.len() as u8 + 1, 0], &mark[..]].concat();
    let copy = Uint8Array::new_with_length(wasm.length() + section.len() as u32);
    copy.set(wasm, 0);
    copy.set(&Uint8Array::from(&section[..]), wasm.length());
    copy
}
