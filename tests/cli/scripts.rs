//! scripts/tools.sh, on a PATH of stand-ins.

use crate::support::{Outcome, Running, Sandbox, repository};

/// A machine whose trunk is too old, and whose `cargo install` does this.
fn with_tools(install: &str, commands: &str) -> (Sandbox, Outcome) {
    let sandbox = Sandbox::new();
    sandbox.script("bin/trunk", "echo trunk 0.21.140");
    sandbox.script("bin/cargo", &format!("echo \"$*\" >>asked; {install}"));
    for tool in ["bash", "grep", "sed", "mkdir", "cp"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), sandbox.path("bin").join(tool)).unwrap();
    }
    sandbox.script("pinned-trunk", "echo trunk 0.21.14");
    let mut bash = sandbox.command(sandbox.path("bin/bash"));
    bash.env("PATH", sandbox.path("bin")).env("CARGO_HOME", sandbox.path("cargo"));
    bash.args(["-euc", &format!("source \"$0\"; {commands}")]).arg(repository().join("scripts/tools.sh"));
    let outcome = Running::start(&mut bash).wait();
    (sandbox, outcome)
}

#[test]
fn a_tool_of_another_version_is_installed_once_and_then_used() {
    let install = "mkdir -p cargo/bin; cp pinned-trunk cargo/bin/trunk";
    let (sandbox, outcome) = with_tools(install, "need trunk; need trunk; trunk --version");
    assert_eq!(outcome.exits(0).stdout, "trunk 0.21.14\n");
    assert_eq!(sandbox.read("asked"), "install --locked --force trunk@0.21.14\n");
}

#[test]
fn a_failed_install_ends_in_the_command_to_run() {
    let (_, outcome) = with_tools("exit 1", "need trunk");
    outcome.exits(3).says("Run this, then try again: cargo install --locked --force trunk@0.21.14");
}

#[test]
fn listing_installs_nothing_and_pins_the_crates_wasm_bindgen() {
    let (sandbox, outcome) = with_tools("", "list_missing cargo wasm-bindgen");
    let version = outcome
        .exits(0)
        .stdout
        .trim()
        .strip_prefix("cargo install --locked --force wasm-bindgen-cli@")
        .and_then(|rest| rest.split(' ').next())
        .unwrap();
    assert!(
        include_str!("../../Cargo.lock")
            .contains(&format!("name = \"wasm-bindgen\"\nversion = \"{version}\""))
    );
    assert!(!sandbox.path("asked").exists());
}
