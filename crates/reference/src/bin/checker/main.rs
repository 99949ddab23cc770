//! The worker that checks answers, and measures this browser's ceilings.

use tensormark::reference::check;
use tensormark::worker::allocator::ShufflingAllocator;
use tensormark::worker::ceilings;
use tensormark::worker::port::{self, reply};
use tensormark::worker::protocol::{CheckerRequest, ModuleInfo};

#[global_allocator]
static ALLOCATOR: ShufflingAllocator = ShufflingAllocator::new(port::report_exhaustion);

fn main() {
    port::serve(&ModuleInfo::of_this_build("checker", ""), async |request| match request {
        CheckerRequest::Check(question) => reply(Ok(check(&question))),
        CheckerRequest::Ceilings => reply(Ok(ceilings::measure())),
    });
}
