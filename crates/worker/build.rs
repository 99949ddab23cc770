//! Lets each worker module report what it was really built with.

use std::{env, fs};

/// The libraries whose versions decide a kernel's speed or answer.
const KERNEL_CRATES: [(&str, &[&str]); 4] = [
    ("BURN_NDARRAY", &["burn-ndarray", "burn-tensor", "ndarray", "matrixmultiply", "macerator"]),
    ("BURN_FLEX", &["burn-flex", "burn-tensor", "gemm", "macerator"]),
    ("BURN_OPTIMIZERS", &["burn-optim", "burn-tensor", "burn-flex", "burn-ndarray"]),
    ("CANDLE", &["candle-core", "candle-nn", "gemm"]),
];

fn main() {
    println!("cargo::rerun-if-changed=Cargo.lock");
    let lock = fs::read_to_string("Cargo.lock").expect("Cargo.lock is beside Cargo.toml");
    for (engine, crates) in KERNEL_CRATES {
        let versions: Vec<String> = locked_packages(&lock)
            .filter(|(name, _)| crates.contains(name))
            .map(|(name, version)| format!("{name}={version}"))
            .collect();
        println!("cargo::rustc-env=TENSORMARK_CRATES_{engine}={}", versions.join(","));
    }
    for (ours, cargos) in [("OPT_LEVEL", "OPT_LEVEL"), ("TARGET_FEATURES", "CARGO_CFG_TARGET_FEATURE")] {
        println!("cargo::rustc-env=TENSORMARK_{ours}={}", env::var(cargos).unwrap_or_default());
    }
    let is = |variable, value| env::var(variable).is_ok_and(|set| set == value);
    if is("CARGO_CFG_TARGET_ARCH", "wasm32") && is("PROFILE", "release") {
        // `strip = true` leaves wasm's function names in. wasm-bindgen reads the section that is kept.
        println!("cargo::rustc-link-arg-bins=--strip-all");
        println!("cargo::rustc-link-arg-bins=--keep-section=target_features");
    }
}

/// Cargo writes each package's name and version on consecutive lines.
fn locked_packages(lock: &str) -> impl Iterator<Item = (&str, &str)> {
    lock.lines().zip(lock.lines().skip(1)).filter_map(|(name, version)| {
        let (name, version) = (name.strip_prefix("name = ")?, version.strip_prefix("version = ")?);
        Some((name.trim_matches('"'), version.trim_matches('"')))
    })
}
