//! The worker that turns an ONNX model into a suite, so that the file never leaves the browser.

mod blob_reader;

use crate::blob_reader::BlobReader;
use tensormark_onnx::{FileRequest, import};
use tensormark_worker::port::{reply, serve};

fn main() {
    let info = tensormark_worker::module_info("importer", "");
    serve(&info, async |FileRequest(request, file)| reply(Ok(import(&request, BlobReader::from(file)))));
}
