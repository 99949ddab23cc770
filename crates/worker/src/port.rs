//! A worker's end of the protocol: requests in; replies and crash messages out.

use std::fmt::Display;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tensormark_protocol::{MESSAGE_LOST, ModuleInfo};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = postMessage)]
    fn post_message(message: &JsValue) -> Result<(), js_sys::Error>;

    #[wasm_bindgen(js_name = addEventListener)]
    fn listen(event: &str, listener: &JsValue);

    // Bound here, since web-sys takes longer to compile than all that a module needs of it.
    type MessageEvent;
    #[wasm_bindgen(method, getter)]
    fn data(this: &MessageEvent) -> JsValue;
}

fn post(message: &JsValue) {
    if let Err(error) = post_message(message) {
        crash_message(format_args!("{MESSAGE_LOST}{}", String::from(error.message())));
    }
}

/// Seeds do not fit a JavaScript number, so 64-bit integers travel as `BigInt`.
pub fn encode(message: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    message.serialize(&serializer).expect("every message has a JavaScript form")
}

pub fn reply<T: Serialize>(result: Result<T, String>) -> JsValue {
    encode(&result)
}

/// Announces the module, then answers each request with a value made by [`reply`].
pub fn serve<R: DeserializeOwned>(info: &ModuleInfo, answer: impl AsyncFn(R) -> JsValue + 'static) {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.payload_as_str().unwrap_or("no message");
        let place = panic.location().map(|at| format!(" at {}:{}", from_crate_root(at.file()), at.line()));
        crash_message(format_args!("panicked{}: {text}", place.unwrap_or_default()));
    }));
    let answer = Rc::new(answer);
    let on_message = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| {
        let answer = answer.clone();
        wasm_bindgen_futures::spawn_local(async move {
            match serde_wasm_bindgen::from_value(event.data()) {
                Ok(request) => post(&answer(request).await),
                Err(error) => crash_message(format_args!("{MESSAGE_LOST}{error}")),
            }
        });
    });
    listen("message", &on_message.into_js_value());
    post(&encode(info));
}

/// For the allocator: without this the page would see only `unreachable`.
pub fn report_exhaustion(bytes: usize) {
    crash_message(format_args!("out of memory: could not allocate {bytes} bytes within wasm32's 4 GiB"));
}

fn crash_message(text: impl Display) {
    // Making the text allocates, which may fail and come here again.
    static SAID: AtomicBool = AtomicBool::new(false);
    if !SAID.swap(true, Ordering::Relaxed) {
        post(&text.to_string().into());
    }
}

/// Reports get shared, so they should not hold the folders of whoever built the module.
fn from_crate_root(path: &str) -> &str {
    let root = path.rfind("/src/").and_then(|src| path[..src].rfind('/'));
    root.map_or(path, |slash| &path[slash + 1..])
}
