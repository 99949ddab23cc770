//! Quantization and optimizer stability against theory, without any engine.

#![cfg(not(target_arch = "wasm32"))]

mod checking;
mod config;
mod plain_tensor;
mod stability;
mod theory;

use futures_executor::block_on;
use plain_tensor::PlainTensor;
use tensormark::engines::eager::{EagerKernel, Values};
use tensormark::engines::{Kernel, quantize};
use tensormark::reference::{Answer, Finding, Question, check};
use tensormark::suite::{Format, Op, Plan};
use tensormark::tensor::HostTensor;
use tensormark::worker::protocol::{Loaded, Task};

/// `input` is a shape or a table; `config` and `contender` are the keys of their tables.
fn suite(input: &str, config: &str, contender: &str) -> String {
    format!(
        "cases = [{{ op = 'quantize', inputs = [{input}], config = {{ {config} }} }}]
         contenders = [{{ engine = 'candle', {contender} }}]"
    )
}

fn plan(text: &str) -> Plan {
    Plan::parse(text, Format::Toml).unwrap_or_else(|problems| panic!("{problems}\n{text}"))
}

/// The field of the suite's first problem.
fn refused_field(text: &str) -> String {
    Plan::parse(text, Format::Toml).expect_err(text).0.remove(0).field
}

/// The product's timed call, made on [`PlainTensor`].
struct Run {
    task: Task,
    loaded: Loaded,
    output: HostTensor,
}

impl Run {
    fn new(input: &str, config: &str) -> Self {
        Self::on(input, config, "")
    }

    fn on(input: &str, config: &str, contender: &str) -> Self {
        let Plan { mut cases, mut contenders, .. } = plan(&suite(input, config, contender));
        let task = Task { case: cases.remove(0), contender: contenders.remove(0), seed: 0 };
        let Op::Quantize(config) = &task.case.op else { unreachable!() };
        let mut loaded = Loaded::default();
        let x = PlainTensor::new(Values::stored(&task, 0), &task.case.output_shape).unwrap();
        let operation = quantize::operation(&task, config, &mut loaded, PlainTensor::new).unwrap();
        let kernel = EagerKernel::new(&task, vec![x], operation, PlainTensor::new).unwrap();
        let output = kernel.read(block_on(kernel.call()).unwrap()).unwrap();
        Self { task, loaded, output }
    }

    fn finding_for(&self, output: HostTensor) -> Finding {
        let Task { case, contender, seed } = self.task.clone();
        let answers = vec![Answer { contender, output }];
        check(&Question { case, seed, answers, keep_outputs: false, measure_accuracy: true })
            .findings
            .remove(0)
    }

    /// Of an answer that must be right.
    fn finding(&self) -> Finding {
        let finding = self.finding_for(self.output.clone());
        assert_eq!(finding.fault, None, "{} on {}", self.task.case.name, self.task.contender.name);
        finding
    }

    fn values(&self) -> Vec<f64> {
        self.finding();
        self.output.values().collect()
    }

    fn snr_db(&self) -> f64 {
        self.finding().accuracy.unwrap().snr_db.0
    }

    fn max_abs_error(&self) -> f64 {
        self.finding().accuracy.unwrap().max_abs_error.0
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}
