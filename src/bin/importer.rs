//! The worker that turns an ONNX model into a suite, so that the file never leaves the browser.

use tensormark::import::{ImportRequest, import};
use tensormark::worker::port::{reply, serve};
use tensormark::worker::protocol::ModuleInfo;

fn main() {
    let info = ModuleInfo::of_this_build("importer", "");
    serve(&info, async |request: ImportRequest| reply(Ok(import(&request))));
}
