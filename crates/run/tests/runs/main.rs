//! Suites, statistics, the schedule and reports, without a browser.
#![cfg(not(target_arch = "wasm32"))]

mod allocator;
mod candle_graph_oracle;
mod docs;
mod exports;
mod robustness;
mod schedule;
mod scripted_lab;
mod simulation;
mod suites;
mod totals;
mod trials;
