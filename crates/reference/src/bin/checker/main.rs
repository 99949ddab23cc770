//! The worker that checks answers, and measures this browser's ceilings.

mod ceilings;

use tensormark_protocol::CheckerRequest;
use tensormark_reference::check;
use tensormark_worker::allocator::ShufflingAllocator;
use tensormark_worker::port::{self, reply};

#[global_allocator]
static ALLOCATOR: ShufflingAllocator = ShufflingAllocator::new(port::report_exhaustion);

fn main() {
    port::serve(&tensormark_worker::module_info("checker", ""), async |request| match request {
        CheckerRequest::Check(question) => reply(Ok(check(&question))),
        CheckerRequest::Ceilings => reply(Ok(ceilings::measure())),
    });
}
