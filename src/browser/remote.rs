//! The page as the CLI's hands: it takes one job, runs it, and tells the CLI what it finds.

use std::collections::HashMap;

use tensormark_hunt::{HuntOptions, hunt};
use tensormark_protocol::module_file::ModuleFile;
use tensormark_run::{Goal, IfUnoptimized, pursue};
use tensormark_suite::{Format, Suite};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Headers, RequestInit, Response, XmlHttpRequest};

use super::BrowserHost;
use crate::remote::{Assignment, CLAIM, ChangeTracker, FRAGMENT, Job, Message, SECRET_HEADER, TELL, WATCH};

/// Starts the job that the CLI opened this page for. False if it did not.
///
/// A link alone starts nothing: the job and its modules come only from the page's own origin, on
/// loopback, in answer to a POST, which no static host gives.
pub fn serve_job() -> bool {
    let Some(Assignment { key, job }) = claim() else { return false };
    spawn_local(async move {
        let last = match job {
            Job::Run { goal, suite, modules, if_unoptimized } => {
                run_suite(&key, goal, &suite, modules, if_unoptimized).await
            }
            Job::Hunt(options) => Ok(hunt_faults(&key, &options).await),
        };
        tell(&key, &last.unwrap_or_else(Message::Failed));
    });
    true
}

fn claim() -> Option<Assignment> {
    let location = web_sys::window()?.location();
    let fragment = location.hash().ok()?;
    let ticket = fragment.strip_prefix(FRAGMENT)?;
    if !matches!(location.hostname().ok()?.as_str(), "127.0.0.1" | "localhost") {
        return None;
    }
    Format::read_json(&post(CLAIM, ticket, "").ok()?).ok()
}

async fn run_suite(
    key: &str,
    goal: Goal,
    suite: &Suite,
    modules: HashMap<String, String>,
    if_unoptimized: IfUnoptimized,
) -> Result<Message, String> {
    let plan = suite.plan().map_err(|problems| problems.to_string())?;
    let picked = modules.into_iter().map(|(name, text)| Ok((name, ModuleFile::parse(&text)?)));
    let host = BrowserHost::open(picked.collect::<Result<_, String>>()?).await;
    host.if_unoptimized.set(if_unoptimized);
    let mut tracker = ChangeTracker::default();
    let report = pursue(goal, &plan, &host, cli_gone(key), |report, progress| {
        if let Some(changes) = tracker.observe(report, progress) {
            tell(key, &Message::Changed(progress.clone(), changes));
        }
    });
    Ok(Message::Ran(Box::new(report.await)))
}

async fn hunt_faults(key: &str, options: &HuntOptions) -> Message {
    let host = BrowserHost::open(HashMap::new()).await;
    let report =
        hunt(options, &host, cli_gone(key), |report| tell(key, &Message::Hunting(Box::new(report.clone()))));
    Message::Hunted(Box::new(report.await))
}

fn tell(key: &str, message: &Message) {
    // If the CLI is not there to hear it, `cli_gone` ends the job.
    let _ = post(TELL, key, &serde_json::to_string(message).expect("a message has string keys"));
}

/// Blocks on purpose: messages stay in order, and none is handled while a kernel is being timed.
fn post(path: &str, secret: &str, body: &str) -> Result<String, JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open_with_async("POST", path, false)?;
    request.set_request_header(SECRET_HEADER, secret)?;
    request.send_with_opt_str(Some(body))?;
    Ok(request.response_text()?.unwrap_or_default())
}

async fn cli_gone(key: &str) {
    while watch(key).await == Ok(true) {}
}

async fn watch(key: &str) -> Result<bool, JsValue> {
    let (init, headers) = (RequestInit::new(), Headers::new()?);
    headers.set(SECRET_HEADER, key)?;
    init.set_method("POST");
    init.set_headers(&headers);
    let reply = web_sys::window().ok_or(JsValue::NULL)?.fetch_with_str_and_init(WATCH, &init);
    Ok(JsFuture::from(reply).await?.unchecked_into::<Response>().ok())
}
