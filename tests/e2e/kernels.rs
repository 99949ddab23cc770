//! Real kernels that panic, run out of memory or take too long, beside one that does not.

use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::{ContenderResult, Status};

use crate::support::{Sandbox, module_text};

/// The first case's result. The second case must stand, with the peak memory of its 4 MB output.
fn beside_a_sound_case(head: &str, case: &str) -> ContenderResult {
    let suite = format!("{head}\ncases = [{case}, {{ op = 'relu', inputs = [[1000, 1000]] }}]");
    let (mut report, _) = Sandbox::new().run(&suite, &[], 1);
    let sound = &report.cases[1].results[0];
    assert!(report.complete && sound.status == Status::Ok, "{sound:?}");
    assert!((4_000_000..9_000_000).contains(&sound.peak_bytes.unwrap()), "{:?}", sound.peak_bytes);
    report.cases.remove(0).results.remove(0)
}

#[test]
fn a_panic_is_reported_with_its_text() {
    let case = "{ op = 'matmul', inputs = [[1, 32], { shape = [32, 2], values = [nan] }] }";
    let result = beside_a_sound_case("contenders = [{ engine = 'ndarray', weights = 'q8s' }]", case);
    let message = result.message.unwrap();
    assert!(result.status == Status::Crashed && message.starts_with("panicked at burn-"), "{message}");
}

#[test]
fn running_out_of_memory_is_that_cases_result() {
    // Takes all of wasm32's memory but 64 MiB, without touching it.
    let mut module = ModuleFile::parse(&module_text("candle")).unwrap();
    module.glue += ";{ const start = wasm_bindgen.initSync; wasm_bindgen.initSync = (options) => {
        const { memory } = start(options);
        memory.grow(65536 - 1024 - memory.buffer.byteLength / 65536);
    } }";
    let folder = Sandbox::new();
    let path = folder.write("cramped.js", module.to_text());
    let head = format!("contenders = [{{ engine = 'candle', module = '{}' }}]", path.display());
    let result = beside_a_sound_case(&head, "{ op = 'relu', inputs = [[3500, 3500]] }");
    let message = result.message.unwrap();
    assert!(result.status == Status::Crashed && message.starts_with("out of memory"), "{message}");
}

#[test]
fn a_call_that_would_take_hours_is_stopped() {
    let case = "{ op = 'max_pool2d', inputs = [[1, 1, 3000, 3000]], kernel = 1500, stride = 1 }";
    let head = "contenders = [{ engine = 'candle' }]\nbenchmark.benchmark_timeout_s = 2";
    let result = beside_a_sound_case(head, case);
    assert_eq!(result.status, Status::TimedOut);
    assert!(result.message.unwrap().contains("more than 2 s"));
}
