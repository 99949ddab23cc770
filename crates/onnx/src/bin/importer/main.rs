//! The worker that turns an ONNX model into a suite, so that the file never leaves the browser.

use tensormark::import::{FileRequest, import};
use tensormark::worker::blob_reader::BlobReader;
use tensormark::worker::port::{reply, serve};
use tensormark::worker::protocol::ModuleInfo;

fn main() {
    let info = ModuleInfo::of_this_build("importer", "");
    serve(&info, async |FileRequest(request, file)| reply(Ok(import(&request, BlobReader::from(file)))));
}
