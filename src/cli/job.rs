//! One job from start to end: serve the site, open it in a browser, and listen until it is over.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use super::args::BrowserArgs;
use super::browser::{Browser, Family, Program};
use super::exit::refusal;
use super::mailbox::{Event, Mailbox};
use super::server;
use super::site::Site;
use super::webdriver::{self, Session};
use crate::remote::{FRAGMENT, Job, Message};

/// The page is heard from every few seconds, whatever its kernels do.
const SILENCE_LIMIT: Duration = Duration::from_secs(120);
/// For a WebDriver session that was still being made, so that it can be closed.
const LAST_WAIT: Duration = Duration::from_secs(10);

/// What opens the page.
pub enum Driver {
    Local(Program),
    WebDriver { endpoint: String, capabilities: serde_json::Value },
}

impl Driver {
    pub fn choose(args: &BrowserArgs) -> Result<Self> {
        let Some(endpoint) = args.webdriver.clone() else {
            return Program::find(args.browser.as_deref()).map(Self::Local);
        };
        if !endpoint.starts_with("http://") && !endpoint.starts_with("https://") {
            return Err(refusal!("--webdriver takes an address such as http://localhost:4444"));
        }
        let named = args.browser.as_deref().and_then(Family::named);
        let binary: Option<&PathBuf> = args.browser.as_ref().filter(|_| named.is_none());
        let family = named.or(binary.map(|path| Family::of_program(path)));
        let mut capabilities = webdriver::headless(family, binary.map(PathBuf::as_path));
        capabilities["pageLoadStrategy"] = "none".into();
        Ok(Self::WebDriver { endpoint, capabilities })
    }
}

/// The user pressed Ctrl-C, or the program was told to end.
#[derive(Debug)]
pub struct Interrupted;

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("cancelled by a signal")
    }
}

/// Hands each message to `listen` until that returns a value. However it ends, the browser is gone.
pub fn drive<T>(
    job: Job,
    site: Site,
    driver: Driver,
    port: u16,
    listen: impl FnMut(Message) -> Option<T>,
) -> Result<T> {
    let runtime = server::runtime()?;
    // Closed last: a page that waits on our server would hold up its driver.
    let mut session = None;
    let outcome = runtime.block_on(async {
        let interrupted = interruption()?;
        let (mailbox, events) = Mailbox::new(job)?;
        let fragment = format!("{FRAGMENT}{}", mailbox.ticket());
        let (port, serving) = server::bind(port, site, mailbox.routes()).await?;
        tokio::spawn(serving);
        let work = async {
            match driver {
                Driver::Local(program) => {
                    let mut browser =
                        Browser::start(&program, &format!("http://127.0.0.1:{port}/{fragment}"))?;
                    tokio::select! {
                        biased;
                        heard = hear(events, listen) => heard,
                        error = browser.ended() => Err(error),
                    }
                }
                Driver::WebDriver { endpoint, capabilities } => {
                    let opening = tokio::task::spawn_blocking(move || {
                        let session = Session::new(&endpoint, capabilities)?;
                        session.goto(&format!("http://localhost:{port}/{fragment}")).map(|()| session)
                    });
                    session = Some(opening.await?.context("cannot open the page through --webdriver")?);
                    hear(events, listen).await
                }
            }
        };
        tokio::select! {
            biased;
            outcome = work => outcome,
            () = interrupted => Err(anyhow!(Interrupted)),
        }
    });
    runtime.shutdown_timeout(LAST_WAIT);
    outcome
}

async fn hear<T>(
    mut events: UnboundedReceiver<Event>,
    mut listen: impl FnMut(Message) -> Option<T>,
) -> Result<T> {
    let mut silence = "the browser did not open the page; it must be able to reach this program as localhost";
    while let Ok(Some(event)) = timeout(SILENCE_LIMIT, events.recv()).await {
        silence = "the page stopped answering";
        match event {
            Event::Alive => {}
            Event::Gone => bail!("the browser or its page was closed or crashed"),
            Event::Told(Message::Failed(reason)) => bail!(reason),
            Event::Told(message) => {
                if let Some(outcome) = listen(message) {
                    return Ok(outcome);
                }
            }
        }
    }
    bail!(silence)
}

/// From this call on the signals no longer end the process, so a second Ctrl-C cannot cut the clean-up short.
fn interruption() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
