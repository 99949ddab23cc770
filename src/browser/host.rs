//! The browser as a [`Host`].

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Math, Reflect};
use serde::de::DeserializeOwned;
use tensormark_protocol::module_file::ModuleFile;
use tensormark_protocol::{Batch, Ceilings, CheckReply, CheckRequest, CheckerRequest, ModuleInfo};
use tensormark_report::{Environment, ModuleReport};
use tensormark_run::{BatchError, Host, IfUnoptimized, Module, Pause, SET_UP_LIMIT_S, Tier, WorkerError};
use tensormark_suite::DType;
use tensormark_worker::clock::now_ns;
use wasm_bindgen_futures::spawn_local;

use super::compiled::CompiledCode;
use super::conditions::Conditions;
use super::engine_worker::EngineWorker;
use super::site::Code;
use super::{Connection, window};

/// After a case larger than this the checker is replaced, since its memory never shrinks.
const CHECKER_KEEPS_BYTES: u64 = 64 << 20;
/// A slow machine's rate for checking a case in several precisions.
const CHECKED_FLOP_PER_S: f64 = 50e6;
const LEAST_PATIENCE_S: f64 = 0.5;
const MOST_PATIENCE_S: f64 = 4.0;
const PATIENCE_IN_STARTS: f64 = 12.0;

/// Work that starts at once, and that any number of callers can wait for.
type Started<T> = Shared<LocalBoxFuture<'static, Result<Rc<T>, String>>>;

fn started<T: 'static>(work: impl Future<Output = Result<T, String>> + 'static) -> Started<T> {
    let shared = work.map(|result| result.map(Rc::new)).boxed_local().shared();
    spawn_local(shared.clone().map(drop));
    shared
}

/// While one exists, the screen stays on and no other tab of the site times anything.
pub struct BrowserHost {
    conditions: Conditions,
    picked: HashMap<String, ModuleFile>,
    code: RefCell<HashMap<Module, Started<Code>>>,
    checker: RefCell<Option<Started<Connection>>>,
    tier_probe: Result<Connection, WorkerError>,
    quickest_start_s: Cell<f64>,
    /// May be changed while a run is paused.
    pub if_unoptimized: Rc<Cell<IfUnoptimized>>,
}

impl BrowserHost {
    /// `picked` holds the user's own builds, by the suite's `module` names. No other code is loaded.
    pub async fn open(picked: HashMap<String, ModuleFile>) -> Self {
        let checker = RefCell::new(Some(start_checker()));
        let tier_probe = Connection::of_script("tier-worker.js");
        Self {
            conditions: Conditions::watch().await,
            picked,
            code: RefCell::default(),
            checker,
            tier_probe,
            quickest_start_s: f64::INFINITY.into(),
            if_unoptimized: Rc::default(),
        }
    }

    fn code(&self, module: &Module) -> Started<Code> {
        let fetch = || match &module.file {
            None => started(Code::of_site(module.name)),
            Some(name) => {
                let missing = || format!("the module {name} has not been picked from your disk");
                started(std::future::ready(self.picked.get(name).ok_or_else(missing).map(Code::of_file)))
            }
        };
        self.code.borrow_mut().entry(module.clone()).or_insert_with(fetch).clone()
    }

    async fn ask_checker<T: DeserializeOwned>(
        &self,
        request: CheckerRequest,
        keep: bool,
    ) -> Result<T, WorkerError> {
        let flops = if let CheckerRequest::Check(check) = &request { check.case.flops } else { 0 };
        let limit_s = SET_UP_LIMIT_S + (flops as f64 / CHECKED_FLOP_PER_S).round();
        let checker = self.checker.take().unwrap_or_else(start_checker);
        let reply = checker.clone().await.map_err(WorkerError::Unavailable)?.ask(&request, limit_s).await;
        self.checker.replace((keep && reply.is_ok()).then_some(checker));
        reply.map_err(|error| match error {
            WorkerError::Engine(cause) | WorkerError::Crashed(cause) => WorkerError::Host(format!(
                "the checker crashed ({cause}). Make the case smaller, or report this to tensormark"
            )),
            WorkerError::TimedOut { limit_s } => {
                WorkerError::Host(format!("the checker took more than {limit_s} s. Make the case smaller"))
            }
            ours => ours,
        })
    }
}

fn start_checker() -> Started<Connection> {
    started(Connection::start("checker").map(|started| started.map_err(|fault| fault.to_string())))
}

impl Host for BrowserHost {
    type Compiled = (Module, CompiledCode);
    type Worker = EngineWorker;

    async fn compile(&self, module: &Module) -> Result<Self::Compiled, WorkerError> {
        let code = self.code(module).await.map_err(WorkerError::Unavailable)?;
        Ok((module.clone(), CompiledCode::of(code).await?))
    }

    async fn start(&self, compiled: &[&Self::Compiled]) -> Result<Vec<EngineWorker>, WorkerError> {
        let (began_s, code) = (self.now_s(), Vec::from_iter(compiled.iter().map(|(_, code)| code)));
        let (connection, infos) = Connection::of_code(&code).await?;
        self.quickest_start_s.update(|known_s| known_s.min(self.now_s() - began_s));
        let connection = Rc::new(connection);
        let worker = |(instance, ((module, compiled), info)): (u32, (&Self::Compiled, ModuleInfo))| {
            let (engine, name) = (module.name, module.file.clone().unwrap_or_else(|| module.name.into()));
            if info.engine != engine {
                return Err(WorkerError::Crashed(format!(
                    "{name} is a build of {}, not of {engine}",
                    info.engine
                )));
            }
            let module = ModuleReport { name, size_bytes: compiled.code.wasm.length().into(), info };
            Ok(EngineWorker { connection: connection.clone(), instance, module })
        };
        (0..).zip(compiled.iter().copied().zip(infos)).map(worker).collect()
    }

    async fn time_ns(
        &self,
        batches: &[(&EngineWorker, Batch)],
        limit_s: f64,
    ) -> Result<Vec<f64>, BatchError> {
        let connection = &batches[0].0.connection;
        connection.time_ns(batches.iter().map(|(worker, batch)| (worker.instance, *batch)), limit_s).await
    }

    /// A machine that is slow to start a worker is as slow to compile.
    fn compiler_patience_s(&self) -> f64 {
        let start_s = Some(self.quickest_start_s.get()).filter(|seconds| seconds.is_finite()).unwrap_or(0.0);
        (PATIENCE_IN_STARTS * start_s).clamp(LEAST_PATIENCE_S, MOST_PATIENCE_S)
    }

    async fn check(&self, request: CheckRequest) -> Result<CheckReply, WorkerError> {
        let keep = request.case.bytes(DType::F64) <= CHECKER_KEEPS_BYTES;
        self.ask_checker(CheckerRequest::Check(Box::new(request)), keep).await
    }

    async fn ceilings(&self) -> Result<Ceilings, WorkerError> {
        self.ask_checker(CheckerRequest::Ceilings, false).await
    }

    async fn tier(&self) -> Result<Tier, WorkerError> {
        self.tier_probe.as_ref().map_err(WorkerError::clone)?.ask(&"Tier", SET_UP_LIMIT_S).await
    }

    fn if_unoptimized(&self) -> IfUnoptimized {
        self.if_unoptimized.get()
    }

    fn environment(&self) -> Environment {
        let navigator = window().navigator();
        Environment {
            tensormark: env!("CARGO_PKG_VERSION").into(),
            browser: navigator.user_agent().unwrap_or_default(),
            cores: navigator.hardware_concurrency() as u32,
            cross_origin_isolated: Reflect::get(&window(), &"crossOriginIsolated".into())
                .is_ok_and(|it| it.is_truthy()),
            ..Environment::default()
        }
    }

    fn timestamp(&self) -> String {
        Date::new_0().to_iso_string().into()
    }

    fn now_s(&self) -> f64 {
        now_ns() / 1e9
    }

    async fn sleep(&self, seconds: f64) {
        TimeoutFuture::new((seconds * 1e3) as u32).await;
    }

    async fn alarm(&self, at_s: f64) {
        self.sleep((at_s - self.now_s()).max(0.0)).await;
    }

    fn entropy(&self) -> u64 {
        Math::random().to_bits()
    }

    fn pause(&self) -> Option<Pause> {
        self.conditions.pause()
    }

    fn interruptions(&self) -> u32 {
        self.conditions.interruptions()
    }
}
