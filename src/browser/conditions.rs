//! Whether it is safe to time: this tab is in view, awake, and the only one of the site that runs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Interval;
use js_sys::{Date, Promise};
use tensormark_run::Pause;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::document;
use super::lock::Lock;

const HEARTBEAT_MS: u32 = 500;
/// A longer gap between heartbeats means that the machine slept or the tab was frozen.
const SLEPT_MS: f64 = 3_000.0;

// web-sys has this only behind its unstable flag. It throws outside a secure context.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "wakeLock"], js_name = request)]
    fn request_wake_lock(kind: &str) -> Result<Promise, JsValue>;

    type WakeLockSentinel;
    #[wasm_bindgen(method)]
    fn release(this: &WakeLockSentinel);
}

/// Holds the site's timing lock and a wake lock until it is dropped.
pub(super) struct Conditions {
    state: Rc<State>,
    timing_lock: Lock,
    on_visibility: Closure<dyn Fn()>,
    _heartbeat: Interval,
}

#[derive(Default)]
struct State {
    interruptions: Cell<u32>,
    last_beat_ms: Cell<f64>,
    wake_lock: RefCell<Option<WakeLock>>,
}

struct WakeLock(WakeLockSentinel);

impl Drop for WakeLock {
    fn drop(&mut self) {
        self.0.release();
    }
}

impl Conditions {
    pub async fn watch() -> Self {
        let state = Rc::new(State { last_beat_ms: Date::now().into(), ..State::default() });
        let timing_lock = Lock::request("tensormark timing").await;
        keep_awake(&state);
        let (watched, beating) = (state.clone(), state.clone());
        let on_visibility = Closure::<dyn Fn()>::new(move || match document().hidden() {
            true => watched.interrupt(),
            // The browser released the wake lock when the tab was hidden.
            false => keep_awake(&watched),
        });
        document().add_event_listener_with_callback(VISIBILITY, on_visibility.as_ref().unchecked_ref()).ok();
        Self {
            state,
            timing_lock,
            on_visibility,
            _heartbeat: Interval::new(HEARTBEAT_MS, move || beating.beat()),
        }
    }

    pub fn pause(&self) -> Option<Pause> {
        let other_tab = self.timing_lock.is_waiting().then_some(Pause::OtherTab);
        other_tab.or(document().hidden().then_some(Pause::Hidden))
    }

    pub fn interruptions(&self) -> u32 {
        // After a sleep, a worker's reply can arrive before the next heartbeat.
        self.state.beat();
        self.state.interruptions.get()
    }
}

const VISIBILITY: &str = "visibilitychange";

impl Drop for Conditions {
    fn drop(&mut self) {
        document()
            .remove_event_listener_with_callback(VISIBILITY, self.on_visibility.as_ref().unchecked_ref())
            .ok();
        self.state.wake_lock.take();
    }
}

impl State {
    fn interrupt(&self) {
        self.interruptions.set(self.interruptions.get() + 1);
    }

    /// By the wall clock, since `performance.now` stands still in sleep on some systems.
    fn beat(&self) {
        let now = Date::now();
        if now - self.last_beat_ms.replace(now) > SLEPT_MS {
            self.interrupt();
        }
    }
}

/// A browser may refuse, as on a low battery. A sleep is then still noticed by the heartbeat.
fn keep_awake(state: &Rc<State>) {
    let state = Rc::downgrade(state);
    spawn_local(async move {
        let Ok(request) = request_wake_lock("screen") else { return };
        let lock = JsFuture::from(request).await.ok().map(|lock| WakeLock(lock.unchecked_into()));
        if let Some(state) = state.upgrade() {
            state.wake_lock.replace(lock);
        }
    });
}
