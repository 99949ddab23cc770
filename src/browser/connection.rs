//! The page's end of one worker. web/worker.js is the other.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Object, Reflect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tensormark_protocol::{Batch, CODE_MISSING, MESSAGE_LOST, ModuleInfo, Request, VERSION};
use tensormark_run::{BatchError, WorkerError};
use tensormark_worker::port::encode;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

use super::compiled::{CompiledCode, did_not_start};
use super::error_text;
use super::site::{Code, not_loaded, url_of};

const START_LIMIT_S: f64 = 60.0;

/// Dropping it ends the worker.
pub struct Connection {
    worker: Worker,
    inbox: Rc<RefCell<Inbox>>,
    _listener: Closure<dyn Fn(Event)>,
}

#[derive(Serialize)]
struct Ask<R> {
    instance: u32,
    request: R,
}

#[derive(Serialize)]
struct Batches {
    batches: Vec<Ask<Request>>,
}

/// Of the batches before the one that failed, if one did.
#[derive(Deserialize)]
struct BatchTimes {
    times: Vec<f64>,
    error: Option<String>,
    crash: Option<String>,
}

#[derive(Default)]
struct Inbox {
    waiting: Option<oneshot::Sender<JsValue>>,
    /// The first reason given is the true one; the trap that follows a panic says nothing.
    failure: Option<WorkerError>,
}

impl Connection {
    /// Starts one of the site's own modules.
    pub async fn start(name: &str) -> Result<Self, WorkerError> {
        let code = Code::of_site(name).await.map_err(WorkerError::Unavailable)?;
        Ok(Self::of_code(&[&CompiledCode::of(code.into()).await?]).await?.0)
    }

    /// Starts one of the site's scripts.
    pub(super) fn of_script(path: &str) -> Result<Self, WorkerError> {
        let worker = Worker::new(&url_of(path).map_err(WorkerError::Unavailable)?)
            .map_err(|error| WorkerError::Unavailable(not_loaded(path, &error_text(&error))))?;
        let inbox = Rc::<RefCell<Inbox>>::default();
        let listener = Closure::<dyn Fn(Event)>::new({
            let inbox = inbox.clone();
            move |event| inbox.borrow_mut().deliver(&event)
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onmessageerror(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        Ok(Self { worker, inbox, _listener: listener })
    }

    /// Starts an instance of each, and gives what they say of themselves. The first is blamed if that fails.
    pub(super) async fn of_code(compiled: &[&CompiledCode]) -> Result<(Self, Vec<ModuleInfo>), WorkerError> {
        let (connection, message) = (Self::of_script("worker.js")?, Object::new());
        let modules: Array = compiled.iter().map(|it| it.message()).collect();
        Reflect::set(&message, &"start".into(), &modules).map_err(lost)?;
        let cause = match connection.send::<Vec<ModuleInfo>>(&message, START_LIMIT_S).await {
            Ok(infos) => match infos.iter().find(|info| info.protocol != VERSION) {
                None => return Ok((connection, infos)),
                Some(info) => format!("it speaks protocol {}, not {VERSION}", info.protocol),
            },
            Err(WorkerError::TimedOut { limit_s }) => format!("it was silent for {limit_s} s"),
            Err(WorkerError::Crashed(cause)) => cause,
            Err(ours) => return Err(ours),
        };
        Err(did_not_start(&compiled[0].code, &cause))
    }

    /// For a worker with one module.
    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limit_s: f64,
    ) -> Result<T, WorkerError> {
        self.ask_instance(0, request, limit_s).await
    }

    pub(super) async fn ask_instance<T: DeserializeOwned>(
        &self,
        instance: u32,
        request: &impl Serialize,
        limit_s: f64,
    ) -> Result<T, WorkerError> {
        self.send(&encode(&Ask { instance, request }), limit_s).await
    }

    /// Each batch with its instance.
    pub(super) async fn time_ns(
        &self,
        batches: impl Iterator<Item = (u32, Batch)>,
        limit_s: f64,
    ) -> Result<Vec<f64>, BatchError> {
        let batches =
            batches.map(|(instance, batch)| Ask { instance, request: Request::Time(batch) }).collect();
        let reply = self.send(&encode(&Batches { batches }), limit_s).await;
        let BatchTimes { times, error, crash } = reply.map_err(|error| (None, error))?;
        match error.map(engine_error).or(crash.map(crash_error)) {
            Some(error) => Err((Some(times.len()), error)),
            None => Ok(times),
        }
    }

    async fn send<T: DeserializeOwned>(&self, message: &JsValue, limit_s: f64) -> Result<T, WorkerError> {
        self.worker.post_message(message).map_err(lost)?;
        let reply = serde_wasm_bindgen::from_value::<Result<T, String>>(self.next_message(limit_s).await?);
        reply.map_err(|error| lost(error.into()))?.map_err(engine_error)
    }

    async fn next_message(&self, limit_s: f64) -> Result<JsValue, WorkerError> {
        let (sender, receiver) = oneshot::channel();
        let is_alive = self.inbox.borrow().failure.is_none();
        self.inbox.borrow_mut().waiting = is_alive.then_some(sender);
        match select(receiver, pin!(waking_time(limit_s))).await {
            Either::Left((Ok(message), _)) => Ok(message),
            Either::Left(_) => {
                Err(self.inbox.borrow().failure.clone().expect("only a failure drops the sender"))
            }
            Either::Right(_) => Err(WorkerError::TimedOut { limit_s }),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onmessageerror(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Inbox {
    fn deliver(&mut self, event: &Event) {
        match (message_of(event), self.waiting.take()) {
            (Err(failure), _) => drop(self.failure.get_or_insert(failure)),
            (Ok(message), Some(waiting)) => drop(waiting.send(message)),
            (Ok(_), None) => {}
        }
    }
}

fn message_of(event: &Event) -> Result<JsValue, WorkerError> {
    let message = match (event.dyn_ref::<MessageEvent>(), event.dyn_ref::<ErrorEvent>()) {
        _ if event.type_() == "messageerror" => return Err(lost("the browser could not copy it".into())),
        (Some(event), _) => event.data(),
        (_, Some(error)) => error.message().into(),
        _ => return Err(WorkerError::Unavailable(not_loaded("a worker's script", "the request failed"))),
    };
    message.as_string().map_or(Ok(message), |crash| Err(crash_error(crash)))
}

fn crash_error(text: String) -> WorkerError {
    text.strip_prefix(MESSAGE_LOST).map(|cause| lost(cause.into())).unwrap_or(WorkerError::Crashed(text))
}

fn engine_error(text: String) -> WorkerError {
    text.strip_prefix(CODE_MISSING)
        .map(|cause| WorkerError::Unavailable(cause.into()))
        .unwrap_or(WorkerError::Engine(text))
}

/// Waits in short steps, so that a machine's sleep counts as one step and stops no kernel.
async fn waking_time(seconds: f64) {
    const STEP_S: f64 = 0.25;
    let steps = (seconds / STEP_S).ceil();
    for _ in 0..steps as u32 {
        TimeoutFuture::new((seconds / steps * 1e3) as u32).await;
    }
}

fn lost(cause: JsValue) -> WorkerError {
    WorkerError::Host(format!(
        "{MESSAGE_LOST}{}. Free some memory, or make the case smaller",
        error_text(&cause).trim_end_matches('.')
    ))
}
