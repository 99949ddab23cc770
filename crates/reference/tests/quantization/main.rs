//! Quantization and optimizer stability against theory, without any engine.

mod checking;
mod config;
mod plain_tensor;
mod theory;

use futures_executor::block_on;
use plain_tensor::PlainTensor;
use tensormark_protocol::{CheckRequest, CheckResult, Loaded, Output, Task};
use tensormark_reference::check;
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Op, Plan};
use tensormark_testing::{assert_near, plan, refused_field};
use tensormark_worker::eager::{EagerKernel, Values};
use tensormark_worker::{Kernel, quantize};

/// `input` is a shape or a table; `config` and `contender` are the keys of their tables.
fn suite(input: &str, config: &str, contender: &str) -> String {
    format!(
        "cases = [{{ op = 'quantize', inputs = [{input}], config = {{ {config} }} }}]
         contenders = [{{ engine = 'candle', {contender} }}]"
    )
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

    fn finding_for(&self, output: HostTensor) -> CheckResult {
        let Task { case, contender, seed } = self.task.clone();
        let answers = vec![Output { contender, tensor: output }];
        check(&CheckRequest { case, seed, outputs: answers, keep_outputs: false, measure_accuracy: true })
            .results
            .remove(0)
    }

    /// Of an answer that must be right.
    fn finding(&self) -> CheckResult {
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
