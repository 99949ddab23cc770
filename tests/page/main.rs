//! The page's logic, without a browser.
#![cfg(not(target_arch = "wasm32"))]

mod drafts;
mod keeping;
mod links;
mod trials;
