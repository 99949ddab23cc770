//! What the results page shows, without a browser.
#![cfg(not(target_arch = "wasm32"))]

mod drawing;
mod listing;
mod meaning;
mod reports;
mod robustness;
mod side_by_side;
