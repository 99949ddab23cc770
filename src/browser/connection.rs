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
use tensormark_protocol::ModuleInfo;
use tensormark_run::WorkerError;
use tensormark_worker::port::encode;
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

use super::error_text;
use super::site::{Code, url_of};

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
    crash_message: Option<String>,
}

impl Connection {
    /// Starts one of the site's own modules.
    pub async fn start(name: &str) -> Result<Self, WorkerError> {
        Self::of_code(&Code::of_site(name).await.map_err(WorkerError::Crashed)?).await
    }

    pub(super) async fn of_code(code: &Code) -> Result<Self, WorkerError> {
        let worker = Worker::new(&url_of("worker.js").map_err(WorkerError::Crashed)?).map_err(crashed)?;
        let inbox = Rc::<RefCell<Inbox>>::default();
        let listener = Closure::<dyn Fn(Event)>::new({
            let inbox = inbox.clone();
            move |event| inbox.borrow_mut().deliver(&event)
        });
        worker.set_onmessage(Some(listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(listener.as_ref().unchecked_ref()));
        let mut connection = Self { worker, inbox, _listener: listener, info: ModuleInfo::default() };

        let wasm = unique_copy(&code.wasm);
        let message = Array::of2(&(&code.glue_url).into(), &wasm);
        connection
            .worker
            .post_message_with_transfer(&message, &Array::of1(&wasm.buffer()))
            .map_err(crashed)?;
        connection.info = connection.receive(START_LIMIT_S).await.map_err(|fault| match fault {
            WorkerError::TimedOut { limit_s } => {
                WorkerError::Crashed(format!("the module did not start within {limit_s} s"))
            }
            other => WorkerError::Crashed(format!("the module did not start: {other}")),
        })?;
        match connection.info.protocol {
            tensormark_protocol::VERSION => Ok(connection),
            other => Err(WorkerError::Crashed(format!(
                "the module speaks protocol {other}, not {}",
                tensormark_protocol::VERSION
            ))),
        }
    }

    pub async fn ask<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        limit_s: f64,
    ) -> Result<T, WorkerError> {
        self.worker.post_message(&encode(request)).map_err(crashed)?;
        self.receive::<Result<T, String>>(limit_s).await?.map_err(WorkerError::Engine)
    }

    async fn receive<T: DeserializeOwned>(&self, limit_s: f64) -> Result<T, WorkerError> {
        serde_wasm_bindgen::from_value(self.next_message(limit_s).await?)
            .map_err(|error| WorkerError::Crashed(format!("could not read the worker's reply: {error}")))
    }

    async fn next_message(&self, limit_s: f64) -> Result<JsValue, WorkerError> {
        let (sender, receiver) = oneshot::channel();
        let is_alive = self.inbox.borrow().crash_message.is_none();
        self.inbox.borrow_mut().waiting = is_alive.then_some(sender);
        match select(receiver, pin!(waking_time(limit_s))).await {
            Either::Left((Ok(message), _)) => Ok(message),
            Either::Left(_) => {
                Err(WorkerError::Crashed(self.inbox.borrow().crash_message.clone().unwrap_or_default()))
            }
            Either::Right(_) => Err(WorkerError::TimedOut { limit_s }),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

impl Inbox {
    fn deliver(&mut self, event: &Event) {
        let waiting = self.waiting.take();
        let message = match (event.dyn_ref::<MessageEvent>(), event.dyn_ref::<ErrorEvent>()) {
            (Some(event), _) => event.data(),
            (_, Some(error)) => error.message().into(),
            _ => "could not load worker.js".into(),
        };
        match (message.as_string(), waiting) {
            (Some(reason), _) => drop(self.crash_message.get_or_insert(reason)),
            (None, Some(waiting)) => drop(waiting.send(message)),
            (None, None) => {}
        }
    }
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

fn crashed(error: JsValue) -> WorkerError {
    WorkerError::Crashed(error_text(&error))
}
