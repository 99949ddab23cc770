//! What the page's two wasm modules say to each other.
//!
//! The page holds the shell and the editor. The runner holds all that makes, keeps or shows a report,
//! and is fetched when it is first needed. They share no memory, so each calls a function of the other's.

use js_sys::Function;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::{from_value, preserve};
use tensormark_worker::port::encode;
use wasm_bindgen::prelude::*;
use web_sys::File;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tab {
    Suite,
    Results,
    History,
    Tools,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Info(String),
    /// Offers to undo.
    Replaced(String),
    Failure(String),
    /// Offers the download.
    Unsaved(String),
}

/// Work that has the workers. There is one at a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub status: String,
    /// From 0 to 1.
    pub share: f64,
}

impl Job {
    pub fn starting() -> Self {
        Self { status: "Starting".into(), share: 0.0 }
    }
}

/// From the page to the runner.
#[derive(Serialize, Deserialize)]
pub enum Request {
    Select(Tab),
    /// The text of a valid suite.
    Run(String),
    Cancel,
    /// The id of a saved run.
    Reopen(String),
    /// The run that is shown, as JSON.
    Download,
    OpenFile(#[serde(with = "preserve")] File),
    /// With the suite's name for it.
    PickModule(String, #[serde(with = "preserve")] File),
}

/// From the runner to the page.
#[derive(Serialize, Deserialize)]
pub enum Event {
    GoTo(Tab),
    Notice(Option<Notice>),
    /// Why saved runs cannot be read.
    StoreRefused(String),
    Job(Option<Job>),
    /// Whether the runner has anything to draw in the Results tab.
    HasResults(bool),
    Picked(String),
    OpenSuite {
        text: String,
        source: String,
        left_out: Vec<String>,
    },
}

/// A function for the other module to [`send`] to.
pub fn receiver<T: DeserializeOwned>(handle: impl Fn(T) + 'static) -> Function {
    let receive = move |message| handle(from_value(message).expect("both modules are of one build"));
    Closure::<dyn Fn(JsValue)>::new(receive).into_js_value().unchecked_into()
}

pub fn send(receiver: &Function, message: &impl Serialize) {
    receiver.call1(&JsValue::NULL, &encode(message)).expect("a receiver throws nothing");
}
