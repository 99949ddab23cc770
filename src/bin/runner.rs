//! The part of the page that is fetched on demand: runs, results, the history and the tools.

use js_sys::Function;
use wasm_bindgen::prelude::*;

/// For web/boot.js, when the CLI may have opened the page. False if it did not.
#[wasm_bindgen(js_name = serveJob)]
pub fn serve_job() -> bool {
    tensormark::browser::remote::serve_job()
}

/// For the shell.
#[wasm_bindgen]
pub fn connect(page: Function) -> Function {
    tensormark::ui::connect(page)
}

fn main() {}
