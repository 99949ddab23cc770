//! The server's end of [`crate::remote`]. Only the page that claimed the job is listened to.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use sha2::{Digest, Sha256};
use tensormark_suite::limits;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::remote::{Assignment, CLAIM, Job, Message, SECRET_HEADER, TELL, WATCH};

/// Well under the time after which browsers and tunnels give up on a request.
const WATCH_HELD: Duration = Duration::from_secs(20);

pub enum Event {
    Alive,
    Told(Message),
    Gone,
}

pub struct Mailbox {
    ticket: String,
    key: String,
    job: Mutex<Option<Job>>,
    events: UnboundedSender<Event>,
}

impl Mailbox {
    pub fn new(job: Job) -> Result<(Self, UnboundedReceiver<Event>)> {
        let (events, receiver) = unbounded_channel();
        Ok((Self { ticket: secret()?, key: secret()?, job: Mutex::new(Some(job)), events }, receiver))
    }

    pub fn ticket(&self) -> &str {
        &self.ticket
    }

    pub fn routes(self) -> Router {
        let routes =
            Router::new().route(CLAIM, post(claim)).route(TELL, post(tell)).route(WATCH, post(watch));
        routes.with_state(Arc::new(self))
    }

    fn send(&self, event: Event) {
        // Nobody listens once the job is over.
        let _ = self.events.send(event);
    }
}

fn secret() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

/// Compares digests, so that the time taken says nothing about the secret.
fn require(headers: &HeaderMap, secret: &str) -> Result<(), StatusCode> {
    let shown =
        headers.get(SECRET_HEADER).is_some_and(|shown| Sha256::digest(shown) == Sha256::digest(secret));
    if shown { Ok(()) } else { Err(StatusCode::FORBIDDEN) }
}

async fn claim(State(mailbox): State<Arc<Mailbox>>, headers: HeaderMap) -> Result<String, StatusCode> {
    require(&headers, &mailbox.ticket)?;
    let job =
        mailbox.job.lock().expect("nothing panics while holding it").take().ok_or(StatusCode::FORBIDDEN)?;
    mailbox.send(Event::Alive);
    Ok(serde_json::to_string(&Assignment { key: mailbox.key.clone(), job }).expect("a job has string keys"))
}

async fn tell(State(mailbox): State<Arc<Mailbox>>, headers: HeaderMap, body: Body) -> Result<(), StatusCode> {
    require(&headers, &mailbox.key)?;
    let read = async {
        Ok::<_, anyhow::Error>(serde_json::from_slice(&to_bytes(body, limits::REPORT_FILE_BYTES).await?)?)
    };
    let unread = |error| Message::Failed(format!("the page's results could not be read: {error}"));
    mailbox.send(Event::Told(read.await.unwrap_or_else(unread)));
    Ok(())
}

/// The server drops this future if the connection closes. A tab can die while its browser lives on.
async fn watch(State(mailbox): State<Arc<Mailbox>>, headers: HeaderMap) -> Result<(), StatusCode> {
    struct Ending<'a>(&'a Mailbox, bool);

    impl Drop for Ending<'_> {
        fn drop(&mut self) {
            self.0.send(if self.1 { Event::Alive } else { Event::Gone });
        }
    }

    require(&headers, &mailbox.key)?;
    let mut ending = Ending(&mailbox, false);
    tokio::time::sleep(WATCH_HELD).await;
    ending.1 = true;
    drop(ending);
    Ok(())
}
