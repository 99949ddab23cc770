//! The page's end of one worker.

use std::cell::RefCell;
use std::pin::pin;
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tensormark_protocol::{CODE_MISSING, MESSAGE_LOST, ModuleInfo, VERSION};
use tensormark_run::WorkerError;
use tensormark_worker::port::encode;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

use super::error_text;
use super::site::{Code, not_loaded, url_of};

const START_LIMIT_S: f64 = 60.0;

/// Dropping it ends the worker.
pub struct Connection {
    worker: Worker,
    inbox: Rc<RefCell<Inbox>>,
    _listener: Closure<dyn Fn(Event)>,
    pub info: ModuleInfo,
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
        Self::of_code(&Code::of_site(name).await.map_err(WorkerError::Unavailable)?).await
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
        Ok(Self { worker, inbox, _listener: listener, info: ModuleInfo::default() })
    }

    /// Only a build of the user's can be to blame for not starting: the site's own are known to.
    pub(super) async fn of_code(code: &Code) -> Result<Self, WorkerError> {
        let mut connection = Self::of_script("worker.js")?;
        let wasm = unique_copy(&code.wasm);
        let message = Array::of2(&(&code.glue_url).into(), &wasm);
        connection.worker.post_message_with_transfer(&message, &Array::of1(&wasm.buffer())).map_err(lost)?;
        let cause = match connection.receive::<ModuleInfo>(START_LIMIT_S).await {
            Ok(info) if info.protocol == VERSION => {
                connection.info = info;
                return Ok(connection);
            }
            Ok(info) => format!("it speaks protocol {}, not {VERSION}", info.protocol),
            Err(WorkerError::TimedOut { limit_s }) => format!("it was silent for {limit_s} s"),
            Err(WorkerError::Crashed(cause)) => cause,
            Err(ours) => return Err(ours),
        };
        Err(match &code.site_name {
            Some(name) => WorkerError::Unavailable(not_loaded(name, &cause)),
            None => WorkerError::Crashed(format!("the module did not start: {cause}")),
        })
    }

    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limit_s: f64,
    ) -> Result<T, WorkerError> {
        self.worker.post_message(&encode(request)).map_err(lost)?;
        self.receive::<Result<T, String>>(limit_s).await?.map_err(|text| {
            match text.strip_prefix(CODE_MISSING) {
                Some(cause) => WorkerError::Unavailable(cause.into()),
                None => WorkerError::Engine(text),
            }
        })
    }

    async fn receive<T: DeserializeOwned>(&self, limit_s: f64) -> Result<T, WorkerError> {
        serde_wasm_bindgen::from_value(self.next_message(limit_s).await?).map_err(|error| lost(error.into()))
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
    let Some(crash) = message.as_string() else { return Ok(message) };
    Err(crash
        .strip_prefix(MESSAGE_LOST)
        .map(|cause| lost(cause.into()))
        .unwrap_or(WorkerError::Crashed(crash)))
}

/// Waits in short steps, so that a machine's sleep counts as one step and stops no kernel.
async fn waking_time(seconds: f64) {
    const STEP_S: f64 = 0.25;
    let steps = (seconds / STEP_S).ceil();
    for _ in 0..steps as u32 {
        TimeoutFuture::new((seconds / steps * 1e3) as u32).await;
    }
}

/// Browsers reuse the compiled code of identical bytes, so add a custom section that no copy shares.
fn unique_copy(wasm: &Uint8Array) -> Uint8Array {
    let mark = js_sys::Math::random().to_le_bytes();
    // The section's id and size, then a name of no bytes.
    let section = [&[0, mark.len() as u8 + 1, 0], &mark[..]].concat();
    let copy = Uint8Array::new_with_length(wasm.length() + section.len() as u32);
    copy.set(wasm, 0);
    copy.set(&Uint8Array::from(&section[..]), wasm.length());
    copy
}

fn lost(cause: JsValue) -> WorkerError {
    WorkerError::Host(format!(
        "{MESSAGE_LOST}{}. Free some memory, or make the case smaller",
        error_text(&cause).trim_end_matches('.')
    ))
}
