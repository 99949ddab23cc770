//! One job from start to end: serve the site, open it in a browser, and listen until it is over.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use super::args::BrowserArgs;
use super::browser::Browser;
use super::exit::usage_error;
use super::mailbox::{Event, Mailbox};
use super::program::{Family, Program};
use super::site::Site;
use super::webdriver::{self, Session};
use super::{server, terminal};
use crate::remote::{FRAGMENT, Job, Message};

/// The page is heard from every few seconds, whatever its kernels do.
const SILENCE_LIMIT: Duration = Duration::from_secs(120);
/// For a WebDriver session that was still being made, so that it can be closed.
const LAST_WAIT: Duration = Duration::from_secs(10);

/// What opens the page.
pub enum Driver {
    /// The first of these that starts.
    Local(Vec<Program>),
    WebDriver {
        endpoint: String,
        capabilities: serde_json::Value,
    },
}

impl Driver {
    pub fn choose(args: &BrowserArgs) -> Result<Self> {
        let Some(endpoint) = args.webdriver.clone() else {
            return Program::find(args.browser.as_deref()).map(Self::Local);
        };
        if !endpoint.starts_with("http://") && !endpoint.starts_with("https://") {
            return Err(usage_error!("--webdriver takes an address such as http://localhost:4444"));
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
        let (mailbox, mut events) = Mailbox::new(job)?;
        let fragment = format!("{FRAGMENT}{}", mailbox.ticket());
        let (port, serving) = server::bind(port, site, mailbox.routes()).await?;
        tokio::spawn(serving);
        let work = async {
            match driver {
                Driver::Local(programs) => {
                    let url = format!("http://127.0.0.1:{port}/{fragment}");
                    let mut browser = open_page(&programs, &url, &mut events).await?;
                    tokio::select! {
                        biased;
                        heard = hear(events, listen) => heard,
                        error = browser.ended() => Err(error),
                    }
                }
                Driver::WebDriver { endpoint, capabilities } => {
                    let opening = tokio::task::spawn_blocking(move || {
                        let session = Session::sandboxed_if_possible(&endpoint, capabilities)?;
                        session.goto(&format!("http://localhost:{port}/{fragment}")).map(|()| session)
                    });
                    session = Some(opening.await?.context("cannot open the page through --webdriver")?);
                    page_opened(&mut events).await?;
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

/// One browser may be unable to start where the next works, as on a host that allows only Chrome a sandbox.
async fn open_page(
    programs: &[Program],
    url: &str,
    events: &mut UnboundedReceiver<Event>,
) -> Result<Browser> {
    let mut start = async |program| {
        let mut browser = Browser::start(program, url)?;
        tokio::select! {
            biased;
            opened = page_opened(events) => opened.map(|()| browser),
            error = browser.ended() => Err(error),
        }
    };
    let (last, earlier) = programs.split_last().expect("a search finds a program or fails");
    for program in earlier {
        match start(program).await {
            Ok(browser) => return Ok(browser),
            Err(error) => terminal::note(&format!("Passing over {}: {error:#}", program.0.display())),
        }
    }
    start(last).await.with_context(|| format!("cannot use {}", last.0.display()))
}

/// The first event is the page's claim of the job.
async fn page_opened(events: &mut UnboundedReceiver<Event>) -> Result<()> {
    let claim = timeout(SILENCE_LIMIT, events.recv()).await.ok().flatten();
    claim
        .map(drop)
        .context("the browser did not open the page; it must be able to reach this program as localhost")
}

async fn hear<T>(
    mut events: UnboundedReceiver<Event>,
    mut listen: impl FnMut(Message) -> Option<T>,
) -> Result<T> {
    while let Ok(Some(event)) = timeout(SILENCE_LIMIT, events.recv()).await {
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
    bail!("the page stopped answering")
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
