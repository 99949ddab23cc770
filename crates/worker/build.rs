//! Lets each worker module report how it was really compiled.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for (ours, cargos) in [("OPT_LEVEL", "OPT_LEVEL"), ("TARGET_FEATURES", "CARGO_CFG_TARGET_FEATURE")] {
        println!("cargo::rustc-env=TENSORMARK_{ours}={}", env::var(cargos).unwrap_or_default());
    }
}
