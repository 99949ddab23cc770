//! The command line, as far as it goes without a browser. tests/e2e has the rest.

#![cfg(not(target_arch = "wasm32"))]

mod commands;
mod docs;
mod limits;
mod own_build;
mod reports;
mod scripts;
#[path = "../e2e/support/mod.rs"]
mod support;
mod webdriver;
mod workspace;
