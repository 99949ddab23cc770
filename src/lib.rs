//! tensormark times tensor engines in the browser, and checks their answers.
//!
//! The library serves the page, the worker modules and the CLI of this package; it is not a
//! stable interface. docs/architecture.md has the map.

// Nothing here runs on more than one thread, so futures need no `Send` bound.
#![allow(async_fn_in_trait)]

pub mod engines;
pub mod import;
pub mod quantization;
pub mod reference;
pub mod stability;
pub mod suite;
pub mod tensor;
pub mod worker;

#[cfg(feature = "host")]
pub mod calibrate;
#[cfg(feature = "host")]
pub mod chart;
#[cfg(feature = "host")]
pub mod editor;
#[cfg(feature = "host")]
pub mod history;
#[cfg(feature = "host")]
pub mod hunt;
#[cfg(feature = "host")]
pub mod link;
#[cfg(feature = "host")]
pub mod opened;
#[cfg(feature = "host")]
pub mod presets;
#[cfg(feature = "host")]
pub mod remote;
#[cfg(feature = "host")]
pub mod report;
#[cfg(feature = "host")]
pub mod run;
#[cfg(feature = "host")]
pub mod stats;

#[cfg(all(feature = "page", target_arch = "wasm32"))]
pub mod browser;
#[cfg(all(feature = "cli", not(target_arch = "wasm32")))]
pub mod cli;
#[cfg(all(feature = "page", target_arch = "wasm32"))]
pub mod ui;
