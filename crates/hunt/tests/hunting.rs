//! Hunts on engines with planted faults.

use std::cell::{Cell, RefCell};
use std::future::{pending, ready};

use futures_executor::block_on;
use tensormark_hunt::{HuntOptions, HuntReport, bug_report, hunt};
use tensormark_protocol::{
    Batch, Ceilings, CheckReply, CheckRequest, Loaded, Output, Task, Trajectory, Trial,
};
use tensormark_reference::check;
use tensormark_report::{Environment, LiveReport, ModuleReport, Status};
use tensormark_run::{BatchError, Host, IfUnoptimized, Module, Pause, Tier, Worker, WorkerError};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Engine, Format, OpKind, Plan};
use tensormark_testing::kernels::{Style, answer_from, inputs};

/// candle ignores the view of `mul`'s second input, and burn-flex panics on a `relu` of rank 3 or more.
fn flawed_answer(Task { case, contender, seed }: &Task) -> Result<HostTensor, WorkerError> {
    let mut inputs = inputs(case, contender, *seed);
    let values = match (contender.engine, case.kind) {
        (Engine::BurnFlex, OpKind::Relu) if case.output_shape.len() >= 3 => {
            return Err(WorkerError::Crashed(format!("panicked: rank {}", case.output_shape.len())));
        }
        (Engine::Candle, OpKind::Mul) => {
            let stored =
                case.stored_values(*seed, 1, |value| contender.compute.round(contender.dtype.round(value)));
            inputs[1].values.iter_mut().zip(stored).for_each(|(value, stored)| *value = stored);
            answer_from(case, contender, inputs, Style::Wide)
        }
        (_, OpKind::Mul) => answer_from(case, contender, inputs, Style::Wide),
        _ => Vec::new(),
    };
    Ok(HostTensor::from_values(case.output_shape.clone(), case.output_dtype(contender.dtype), values))
}

/// Each check takes a millisecond. To keep the tests quick, only `mul` is computed and checked.
#[derive(Default)]
struct FlawedHost {
    now_s: Cell<f64>,
    starts: Cell<u32>,
    cannot_start: bool,
}

#[derive(Default)]
struct FlawedWorker {
    module: ModuleReport,
    task: RefCell<Option<Task>>,
    crashed: Cell<bool>,
}

impl Host for FlawedHost {
    type Compiled = Module;
    type Worker = FlawedWorker;

    async fn compile(&self, module: &Module) -> Result<Module, WorkerError> {
        Ok(module.clone())
    }

    async fn time_ns(&self, _: &[(&FlawedWorker, Batch)], _: f64) -> Result<Vec<f64>, BatchError> {
        unreachable!("a hunt times nothing")
    }

    fn compiler_patience_s(&self) -> f64 {
        unreachable!("a hunt times nothing")
    }

    async fn alarm(&self, _: f64) {
        unreachable!("a hunt watches the time itself")
    }

    async fn start(&self, modules: &[&Module]) -> Result<Vec<FlawedWorker>, WorkerError> {
        self.starts.update(|starts| starts + 1);
        let mut module = ModuleReport { name: modules[0].engine.to_string(), ..ModuleReport::default() };
        module.info.crates.insert(module.name.clone(), "1.2.3".into());
        let worker = FlawedWorker { module, ..FlawedWorker::default() };
        if self.cannot_start { Err(WorkerError::Crashed("no such file".into())) } else { Ok(vec![worker]) }
    }

    async fn check(&self, request: CheckRequest) -> Result<CheckReply, WorkerError> {
        self.sleep(1e-3).await;
        Ok(if request.case.kind == OpKind::Mul { check(&request) } else { CheckReply::default() })
    }

    async fn ceilings(&self) -> Result<Ceilings, WorkerError> {
        unreachable!("a hunt times nothing")
    }

    async fn tier(&self) -> Result<Tier, WorkerError> {
        unreachable!("a hunt times nothing")
    }

    fn if_unoptimized(&self) -> IfUnoptimized {
        unreachable!("a hunt times nothing")
    }

    fn environment(&self) -> Environment {
        Environment::default()
    }

    fn timestamp(&self) -> String {
        String::new()
    }

    fn now_s(&self) -> f64 {
        self.now_s.get()
    }

    async fn sleep(&self, seconds: f64) {
        self.now_s.update(|now_s| now_s + seconds);
    }

    fn entropy(&self) -> u64 {
        unreachable!("a hunt depends on its seed alone")
    }

    fn pause(&self) -> Option<Pause> {
        None
    }

    fn interruptions(&self) -> u32 {
        0
    }
}

impl Worker for FlawedWorker {
    fn module(&self) -> &ModuleReport {
        &self.module
    }

    async fn tick_ns(&self) -> Result<f64, WorkerError> {
        Ok(5e3)
    }

    async fn load(&self, _: u32, task: Task) -> Result<Loaded, WorkerError> {
        assert!(!self.crashed.get(), "a crashed worker is not asked again");
        self.task.replace(Some(task));
        Ok(Loaded::default())
    }

    async fn answer(&self, _: u32, _: f64) -> Result<(f64, HostTensor), WorkerError> {
        let output = flawed_answer(&self.task.take().unwrap());
        self.crashed.set(output.is_err());
        Ok((0.0, output?))
    }

    async fn peak_bytes(&self, _: u32, _: f64) -> Result<u64, WorkerError> {
        unreachable!("a hunt only asks for answers")
    }

    async fn vary(&self, _: u32) -> Result<(), WorkerError> {
        unreachable!("a hunt times nothing")
    }

    async fn train(&self, _: Trial, _: f64) -> Result<Trajectory, WorkerError> {
        unreachable!("a hunt only asks for answers")
    }
}

fn hunted(host: &FlawedHost) -> HuntReport {
    block_on(hunt(&HuntOptions { seconds: 1.5, seed: u64::MAX }, host, pending(), |_| {}))
}

#[test]
fn each_planted_fault_is_one_small_finding_that_its_suite_repeats() {
    let host = FlawedHost::default();
    let report = hunted(&host);
    let mut found: Vec<_> =
        report.findings.iter().map(|it| (it.contender.default_name(), it.case.op, it.status)).collect();
    found.sort();
    let planted =
        [("burn-flex".into(), OpKind::Relu, Status::Crashed), ("candle".into(), OpKind::Mul, Status::Wrong)];
    assert_eq!(found, planted);
    assert!(report.findings.iter().any(|finding| finding.failures > 3));
    assert!(host.starts.get() < 30, "a known crash is not run again");
    assert_eq!(report, hunted(&FlawedHost::default()));
    assert!(report.summary().starts_with("Found 2 faults in "), "{}", report.summary());

    let plan = Plan::parse(&report.to_suite().unwrap().to_text(Format::Toml), Format::Toml).unwrap();
    for (finding, case) in report.findings.iter().zip(plan.cases) {
        assert!(case.inputs.iter().all(|input| input.stored_len() <= 4), "{case:?}");
        let contender =
            plan.contenders.iter().find(|it| it.name == finding.contender.default_name()).unwrap().clone();
        let task = Task { case, contender, seed: plan.suite.seed };
        let message = match flawed_answer(&task) {
            Err(fault) => fault.to_string(),
            Ok(output) => {
                let request = CheckRequest {
                    case: task.case.clone(),
                    seed: task.seed,
                    outputs: vec![Output { contender: task.contender.clone(), tensor: output.clone() }],
                    keep_outputs: false,
                    measure_accuracy: false,
                };
                check(&CheckRequest { seed: task.seed, ..request }).results.remove(0).fault.unwrap()
            }
        };
        assert_eq!(message, finding.message);
    }

    let text = report.bug_report(report.findings.iter().position(|it| it.status == Status::Wrong).unwrap());
    assert!(
        text.contains("candle 1.2.3") && text.contains("but should be") && !text.contains("burn"),
        "{text}"
    );
    assert_eq!(Plan::parse(fenced(&text, "```"), Format::Toml).unwrap().suite.seed, report.seed);
}

fn fenced<'a>(text: &'a str, fence: &str) -> &'a str {
    text.split_once(&format!("\n{fence}toml\n")).unwrap().1.split_once(&format!("\n{fence}\n")).unwrap().0
}

#[test]
fn a_hunt_that_cannot_start_says_why() {
    let report = hunted(&FlawedHost { cannot_start: true, ..FlawedHost::default() });
    assert_eq!(report.summary(), "The hunt did not run: no such file.");
    assert_eq!(report.to_suite(), None);
}

#[test]
fn a_cancelled_hunt_ends() {
    let options = HuntOptions { seconds: f64::INFINITY, seed: 0 };
    let report = block_on(hunt(&options, &FlawedHost::default(), ready(()), |_| {}));
    assert_eq!(report.summary(), "The hunt did not run: it was cancelled before its first case.");
}

#[test]
fn a_bug_report_of_a_run_holds_the_case_and_both_values() {
    let plan = Plan::parse("[[cases]]\nname = 'a ``` b'\nop = 'relu'\ninputs = [[2]]", Format::Toml).unwrap();
    let mut report = LiveReport::new(&plan, Environment::default(), String::new());
    report.cases[0].reference = Some(vec![1.0.into(), 2.0.into()]);
    let result = &mut report.cases[0].results[2];
    (result.status, result.output) = (Status::Wrong, Some(vec![1.0.into(), 3.0.into()]));

    let text = bug_report(&report, 0, 2);
    assert!(text.contains("expected: 1.0 2.0\nactual:   1.0 3.0"), "{text}");
    let repeated = Plan::parse(fenced(&text, "````"), Format::Toml).unwrap();
    assert_eq!((&repeated.cases, &repeated.contenders[..]), (&plan.cases, &plan.contenders[2..]));
    assert_eq!(bug_report(&report, 1, 0), "");
}

#[test]
fn a_bug_report_names_no_format_that_did_not_run() {
    let suite = "contenders = [{ engine = 'candle', weights = 'q4_0' }]
        cases = [{ op = 'relu', inputs = [[2]] }, { op = 'linear', inputs = [[1, 32], [2, 32]] }]";
    let report =
        LiveReport::new(&Plan::parse(suite, Format::Toml).unwrap(), Default::default(), Default::default());
    assert_eq!([0, 1].map(|case| bug_report(&report, case, 0).contains("q4_0")), [false, true]);
}
