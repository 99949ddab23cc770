//! Answers of the real engines that must not be called right.

use tensormark_protocol::module_file::ModuleFile;
use tensormark_report::{Report, Status};

use crate::support::{Sandbox, module_text};

fn statuses(report: &Report) -> Vec<Status> {
    report.cases.iter().flat_map(|case| &case.results).map(|result| result.status).collect()
}

#[test]
fn one_bad_row_in_many_is_wrong() {
    const ROWS: usize = 5000;
    let values: Vec<_> =
        (0..ROWS * 32).map(|at| at % 32 + if at / 32 == 2001 { 20_000 } else { 0 }).collect();
    let x = format!("{{ shape = [{ROWS}, 32], values = {values:?} }}");
    let suite = format!(
        "contenders = [{{ engine = 'candle' }}]\ncases = [{{ op = 'layer_norm', inputs = [{x}, [32], [32]] }}]"
    );
    let (report, outcome) = Sandbox::new().run(&suite, &[], 1);
    assert_eq!(statuses(&report), [Status::Wrong]);
    outcome.says("element [2001, ");
}

#[test]
fn a_check_that_could_not_have_failed_is_unchecked_and_fails_no_run() {
    for (dtype, cases) in [
        ("f32", "{ op = 'rms_norm', inputs = [{ shape = [1, 4], values = [1e25] }] }"),
        ("bf16", "{ op = 'sum', inputs = [[100000]] }"),
        (
            "f16",
            "{ op = 'quantize', inputs = [{ shape = [4096], scale = 1e-5 }], config = {} },
             { op = 'quantize', inputs = [{ shape = [4096], scale = 1e6 }], config = { enable_fake_quant = true } }",
        ),
    ] {
        let suite = format!("contenders = [{{ engine = 'candle', dtype = '{dtype}' }}]\ncases = [{cases}]");
        let (report, outcome) = Sandbox::new().run(&suite, &[], 0);
        assert_eq!(statuses(&report), vec![Status::Unchecked; report.cases.len()], "{cases}");
        outcome.says("a wider dtype");
    }
}

#[test]
fn a_kernel_that_overwrites_its_input_is_wrong() {
    // Each timed batch halves the input, which it knows by its one value.
    let mut module = ModuleFile::parse(&module_text("candle")).unwrap();
    module.glue += ";{ const start = wasm_bindgen.initSync; wasm_bindgen.initSync = (options) => {
        const { memory } = start(options);
        addEventListener('message', ({ data }) => {
            const floats = new Float32Array(data.Time ? memory.buffer : 0);
            for (let at = 0; (at = floats.indexOf(12345.5, at)) >= 0; ) floats[at] /= 2;
        });
    } }";
    let folder = Sandbox::new();
    let path = folder.write("overwriting.js", module.to_text());
    let suite = format!(
        "contenders = [{{ engine = 'candle', module = '{}' }}]
         cases = [{{ op = 'relu', inputs = [{{ shape = [64], values = [12345.5] }}] }}]",
        path.display()
    );
    let (report, outcome) = folder.run(&suite, &[], 1);
    assert_eq!(statuses(&report), [Status::Wrong]);
    outcome.says("a later one was not: element [0] is 6172.75 but should be 12345.5");
}
