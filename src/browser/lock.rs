//! Web Locks, by which the site's tabs tell what the others hold. A tab that ends gives up its locks.
//!
//! Where the browser has no locks or refuses them, as over plain HTTP, every lock is free.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::{Either, select};
use js_sys::{Object, Promise, Reflect};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};

// web-sys has these only behind its unstable flag.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"], js_name = request)]
    fn request_lock(name: &str, options: &Object, holder: &JsValue) -> Result<Promise, JsValue>;

    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"], js_name = query)]
    async fn query_locks() -> Result<JsValue, JsValue>;
}

/// Held, or waited for, until it is dropped.
pub struct Lock(Rc<State>);

#[derive(Default)]
struct State {
    is_waiting: Cell<bool>,
    /// Dropping it releases the lock.
    release: RefCell<Option<oneshot::Sender<()>>>,
}

impl Lock {
    /// Takes the lock if it is free, and otherwise joins the queue for it.
    pub async fn request(name: &str) -> Self {
        let state = Rc::default();
        if !take(name, &state, true).await {
            state.is_waiting.set(true);
            spawn_local(take(name, &state, false).map(drop));
        }
        Self(state)
    }

    /// Whether another tab has it.
    pub fn is_waiting(&self) -> bool {
        self.0.is_waiting.get()
    }
}

/// The names of the locks that any tab holds.
pub async fn held() -> Vec<String> {
    #[derive(Deserialize)]
    struct Snapshot {
        held: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }

    let snapshot =
        query_locks().await.ok().and_then(|it| serde_wasm_bindgen::from_value::<Snapshot>(it).ok());
    snapshot.into_iter().flat_map(|it| it.held).map(|lock| lock.name).collect()
}

/// Resolves once nobody holds the lock.
pub async fn released(name: &str) {
    let request = request_lock(name, &Object::new(), &Closure::once_into_js(|_: JsValue| ()));
    if let Ok(request) = request {
        JsFuture::from(request).await.ok();
    }
}

/// Resolves to whether this tab may go on.
fn take(name: &str, state: &Rc<State>, only_if_free: bool) -> impl Future<Output = bool> + use<> {
    let (answer, answered) = oneshot::channel();
    let state = Rc::downgrade(state);
    let holder = Closure::once_into_js(move |lock: JsValue| {
        let (release, released) = oneshot::channel();
        if let Some(state) = state.upgrade().filter(|_| !lock.is_null()) {
            state.release.replace(Some(release));
            state.is_waiting.set(false);
        }
        answer.send(!lock.is_null()).ok();
        future_to_promise(released.map(|_| Ok(JsValue::UNDEFINED)))
    });
    let options = Object::new();
    Reflect::set(&options, &"ifAvailable".into(), &only_if_free.into()).ok();
    let request = request_lock(name, &options, &holder);
    async move {
        let Ok(request) = request else { return true };
        match select(answered, JsFuture::from(request)).await {
            Either::Left((granted, _)) => granted.unwrap_or(true),
            Either::Right(_) => true,
        }
    }
}
