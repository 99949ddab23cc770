//! What the end-to-end tests share.

// A toolbox: each test binary uses only part of it.
#![allow(dead_code, unused_imports)]

mod page;
mod process;
mod sandbox;
mod server;
mod workbench;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use page::{Driver, Page};
pub use process::Running;
pub use sandbox::{Outcome, Sandbox};
pub use server::Server;
pub use tensormark::cli::Family;

/// Long enough for a loaded machine. No test that passes waits for it.
const PATIENCE: Duration = Duration::from_secs(180);

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn dist() -> PathBuf {
    repository().join("dist")
}

/// Asks until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, ask: impl FnMut() -> Option<T>) -> T {
    let Some(answer) = poll(ask) else { panic!("gave up waiting for {what}") };
    answer
}

fn poll<T>(mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let answer = ask();
        if answer.is_some() || start.elapsed() > PATIENCE {
            return answer;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// The site's own worker for an engine, in the form that `tensormark build` writes.
pub fn module_text(engine: &str) -> String {
    let glue = std::fs::read_to_string(dist().join(format!("{engine}.js"))).unwrap();
    let wasm = std::fs::read(dist().join(format!("{engine}_bg.wasm"))).unwrap();
    tensormark_protocol::module_file::ModuleFile { glue, wasm }.to_text()
}

/// The site's files, to add to or take from.
pub fn copy_of_site() -> Sandbox {
    let site = Sandbox::new();
    for file in fs::read_dir(dist()).unwrap().map(Result::unwrap).filter(|file| file.path().is_file()) {
        fs::copy(file.path(), site.path(file.file_name().to_str().unwrap())).unwrap();
    }
    site
}
