//! Finding a browser that works, and starting it in a way that it can.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::routing::post;

use crate::run::TINY;
use crate::support::{Family, Outcome, Running, Sandbox};

const NO_USABLE_SANDBOX: &str = "echo '[1:1:FATAL:zygote_host_impl_linux.cc] No usable sandbox!' >&2
    echo '#0 0x55 base::debug::CollectStackTrace()' >&2; echo '[end of stack trace]' >&2; exit 133";

/// Runs [`TINY`] with the sandbox's `bin` first on the path, and its `home` as the user's.
fn run_among_scripts(sandbox: &Sandbox, flags: &[&str]) -> Outcome {
    sandbox.write("suite.toml", TINY);
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = sandbox.command(Sandbox::PROGRAM);
    command.args(["run", "suite.toml"]).args(flags).env("PATH", path).env("HOME", sandbox.path("home"));
    Running::start(&mut command).wait()
}

#[test]
fn a_browser_that_ends_at_start_up_gives_way_to_the_next_and_shows_its_fatal_line() {
    let sandbox = Sandbox::new();
    sandbox.script("bin/chromium", NO_USABLE_SANDBOX);
    let real = Family::Chromium.installed().remove(0);
    sandbox.script("bin/google-chrome", &format!(r#"exec '{}' "$@""#, real.display()));
    run_among_scripts(&sandbox, &[])
        .exits(0)
        .says("bin/chromium")
        .says("No usable sandbox!")
        .says("baseline");

    let named = run_among_scripts(&sandbox, &["--browser", "bin/chromium"]);
    assert!(!named.exits(3).says("No usable sandbox!").stderr.contains("stack trace"));
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_snap_gets_its_profile_in_the_folder_that_it_shares() {
    let sandbox = Sandbox::new();
    let snap = sandbox.path("snap/bin/chromium");
    sandbox.script("snap/bin/chromium", &format!(r#"echo "$@" >'{}'"#, sandbox.path("args").display()));
    sandbox.script("wrapper", &format!(r#"exec '{}' "$@""#, snap.display()));
    std::os::unix::fs::symlink(&snap, sandbox.path("link")).unwrap();
    let shared = sandbox.path("home/snap/chromium/common");
    for program in ["snap/bin/chromium", "./wrapper", "./link"] {
        run_among_scripts(&sandbox, &["--browser", program]).exits(3);
        let args = sandbox.read("args");
        assert!(args.contains(&format!("--user-data-dir={}/tensormark-", shared.display())), "{args}");
        assert_eq!(std::fs::read_dir(&shared).unwrap().count(), 0);
    }
}

#[test]
fn a_webdriver_browser_keeps_its_sandbox_unless_it_cannot_start_with_one() {
    for (error, expected) in [("session not created", &[false, true][..]), ("invalid argument", &[false])] {
        let asked = Arc::new(Mutex::new(Vec::new()));
        let requests = asked.clone();
        let refuse = move |body: String| {
            requests.lock().unwrap().push(body.contains("--no-sandbox"));
            let answer = format!(r#"{{ "value": {{ "error": "{error}", "message": "no browser here" }} }}"#);
            std::future::ready((StatusCode::INTERNAL_SERVER_ERROR, answer))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, Router::new().route("/session", post(refuse))).into_future());
        let run = move || Sandbox::new().tensormark(&["run", "default", "--webdriver", &endpoint]);
        runtime.block_on(runtime.spawn_blocking(run)).unwrap().exits(3).says("no browser here");
        assert_eq!(*asked.lock().unwrap(), expected, "{error}");
    }
}
