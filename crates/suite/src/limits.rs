//! Every limit on input. docs/suite.md has the same table for users.

pub const SUITE_FILE_BYTES: usize = 16 << 20;
/// Room for [`KEPT_VALUES`], and below the longest string that Chromium holds.
pub const REPORT_FILE_BYTES: usize = 500 << 20;
pub const MODULE_FILE_BYTES: usize = 128 << 20;
/// The most that protobuf allows. Larger models keep their weights as external data.
pub const MODEL_FILE_BYTES: usize = 2048 << 20;
pub const LINK_INFLATED_BYTES: usize = 4 << 20;
/// After sweeps and `test_sizes` are expanded.
pub const CASES: usize = 5_000;
pub const SWEEP_POINTS: usize = 500;
pub const CONTENDERS: usize = 24;
pub const RANK: usize = 6;
pub const VIEW_STEPS: usize = 16;
/// Inputs plus output. A quarter of wasm32's memory, which leaves room for an engine's scratch.
pub const CASE_BYTES: u64 = 1 << 30;
/// The same over all contenders, whose workers hold a case at the same time.
pub const CASE_BYTES_OF_ALL: u64 = 4 << 30;
/// One case's outputs reach the checker in one message, and Chromium cannot copy one of 1 GiB.
pub const OUTPUT_BYTES_OF_ALL: u64 = 768 << 20;
/// Observers hold two copies of a `quantize` case's input in f64.
pub const QUANTIZED_ELEMENTS: usize = 1 << 26;
/// The most elements that fit [`CASE_BYTES`] in the narrowest dtype.
pub const ELEMENTS: u64 = CASE_BYTES / 2;
/// Stride, padding, dilation, groups and pooling kernel.
pub const OPTION_VALUE: u64 = 1 << 20;
/// Output and reference values over the whole suite, with `keep_outputs`.
pub const KEPT_VALUES: u64 = 8_000_000;
/// The numbers in every input's `values`, with sweeps expanded. Only a sweep gets a file near this.
pub const WRITTEN_VALUES: u64 = 8_000_000;
pub const COUNT: u64 = 1_000_000_000;
pub const ITERATIONS: u64 = 1_000_000_000;
pub const TIMEOUT_S: f64 = 86_400.0;
pub const HANDICAP_PERCENT: f64 = 1_000.0;
pub const STEPS: u64 = 10_000;
/// Steps × scenarios × optimizers. Each is a point on three curves per contender.
pub const CONTENDER_STEPS: u64 = 200_000;
pub const OPTIMIZERS: usize = 32;
pub const NAME_CHARS: usize = 500;
