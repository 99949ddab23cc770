//! As much of W3C WebDriver as it takes to open a page.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use ureq::Agent;

use super::browser::{NO_SANDBOX, chromium_flags};
use super::program::Family;
use super::terminal;

/// A grid may queue a session for a while.
const COMMAND_LIMIT: Duration = Duration::from_secs(300);
const CLOSE_LIMIT: Duration = Duration::from_secs(15);
/// Selenium Grid ends a session after five minutes without a command, and some hosted grids sooner.
const KEEP_ALIVE: Duration = Duration::from_secs(30);

/// Capabilities for a headless browser. With no family, the endpoint chooses.
pub fn headless(family: Option<Family>, binary: Option<&Path>) -> Value {
    let mut capabilities = json!({});
    for (each, name, key, args) in [
        (Family::Chromium, "chrome", "goog:chromeOptions", chromium_flags()),
        (Family::Firefox, "firefox", "moz:firefoxOptions", vec!["-headless"]),
    ] {
        if family.is_none_or(|family| family == each) {
            capabilities[key] = json!({ "args": args });
        }
        if family == Some(each) {
            capabilities["browserName"] = name.into();
            if let Some(binary) = binary {
                capabilities[key]["binary"] = binary.to_string_lossy().into();
            }
        }
    }
    capabilities
}

/// Returns whether the capabilities had a Chromium to turn it off for.
pub fn turn_sandbox_off(capabilities: &mut Value) -> bool {
    let args = capabilities.pointer_mut("/goog:chromeOptions/args").and_then(Value::as_array_mut);
    args.map(|args| args.push(NO_SANDBOX.into())).is_some()
}

/// The endpoint was reached, and its browser did not start.
#[derive(Debug)]
struct NotCreated(String);

impl std::fmt::Display for NotCreated {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// Dropping it closes the browser.
pub struct Session {
    agent: Agent,
    url: String,
    /// Dropping it ends the thread that keeps the session alive.
    keep_alive: Option<Sender<()>>,
}

impl Session {
    pub fn new(endpoint: &str, capabilities: Value) -> Result<Self> {
        let config = Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(COMMAND_LIMIT)).build().new_agent();
        let sessions = format!("{}/session", endpoint.trim_end_matches('/'));
        let request = json!({ "capabilities": { "alwaysMatch": capabilities } });
        let made = value_of(agent.post(&sessions).send_json(request)?)?;
        let id = made["sessionId"].as_str().context("the endpoint's answer has no sessionId")?;
        let mut session = Self { agent, url: format!("{sessions}/{id}"), keep_alive: None };
        session.keep_alive_every(KEEP_ALIVE);
        Ok(session)
    }

    /// Asks for the session's timeouts, which runs nothing in the page and so disturbs no timing.
    pub fn keep_alive_every(&mut self, interval: Duration) {
        let (agent, url) = (self.agent.clone(), format!("{}/timeouts", self.url));
        let (sender, dropped) = mpsc::channel();
        self.keep_alive = Some(sender);
        std::thread::spawn(move || {
            while dropped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                // One lost request must not end the rest. A lost session shows as a page that has gone.
                let _ = agent.get(&url).config().timeout_global(Some(KEEP_ALIVE)).build().call();
            }
        });
    }

    /// Only the endpoint knows whether its browser can have a sandbox, so it is asked for one first.
    pub fn sandboxed_if_possible(endpoint: &str, mut capabilities: Value) -> Result<Self> {
        match Self::new(endpoint, capabilities.clone()) {
            Err(error) if error.is::<NotCreated>() && turn_sandbox_off(&mut capabilities) => {
                let session = Self::new(endpoint, capabilities)?;
                terminal::note("The endpoint's browser did not start with its sandbox, so it runs without.");
                Ok(session)
            }
            outcome => outcome,
        }
    }

    pub fn goto(&self, url: &str) -> Result<()> {
        self.post("url", json!({ "url": url })).map(drop)
    }

    pub fn post(&self, command: &str, parameters: Value) -> Result<Value> {
        value_of(self.agent.post(format!("{}/{command}", self.url)).send_json(parameters)?)
    }

    pub fn get(&self, command: &str) -> Result<Value> {
        value_of(self.agent.get(format!("{}/{command}", self.url)).call()?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.keep_alive = None;
        // An endpoint that cannot be reached ends the session by its own timeout.
        let _ = self.agent.delete(&self.url).config().timeout_global(Some(CLOSE_LIMIT)).build().call();
    }
}

fn value_of(mut response: ureq::http::Response<ureq::Body>) -> Result<Value> {
    let status = response.status();
    let body = response.body_mut().read_json::<Value>();
    let body = body.with_context(|| format!("the answer ({status}) is not WebDriver's"))?;
    if !status.is_success() {
        let message = body["value"]["message"].as_str().unwrap_or(status.as_str()).to_string();
        if body["value"]["error"] == "session not created" {
            bail!(NotCreated(message));
        }
        bail!(message);
    }
    Ok(body["value"].clone())
}
