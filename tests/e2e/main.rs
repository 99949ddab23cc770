//! The built product in real browsers. Needs `dist/`, so plain `cargo test` skips it:
//! `trunk build && cargo test --test e2e -- --test-threads 1`.

mod browsers;
mod checks;
mod conclusions;
mod conditions;
mod controls;
mod drafts;
mod faults;
mod form;
mod gate;
mod guards;
mod history;
mod hosting;
mod kernels;
mod measures;
mod models;
mod onnxruntime;
mod own_failures;
mod run;
mod support;
mod tier;
mod workbench;
