//! The page and the CLI: two shells over the crates in `crates/`. docs/architecture.md has the map.
//!
//! It must not know any engine's library. It is not a stable interface.

pub mod drafts;
pub mod history;
pub mod link;
pub mod opened;
pub mod remote;

#[cfg(target_arch = "wasm32")]
pub mod browser;
#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
#[cfg(target_arch = "wasm32")]
pub mod ui;
