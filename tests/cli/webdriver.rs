//! A WebDriver session, against a mock endpoint.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::{Method, StatusCode, Uri};
use serde_json::json;
use tensormark::cli::webdriver::Session;

use crate::support::wait_for;

const PING: &str = "GET /session/abc/timeouts";

/// Its address, and the requests so far. It fails the second.
fn mock_endpoint() -> (String, Arc<Mutex<Vec<String>>>) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (url, requests) =
        (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
    let log = requests.clone();
    let answer = move |method: Method, uri: Uri, _body: String| async move {
        let mut log = log.lock().unwrap();
        log.push(format!("{method} {uri}"));
        let status = if log.len() == 2 { StatusCode::BAD_GATEWAY } else { StatusCode::OK };
        (status, r#"{ "value": { "sessionId": "abc" } }"#)
    };
    let routes = axum::Router::new().fallback(answer);
    std::thread::spawn(move || runtime.block_on(async { axum::serve(listener, routes).await }));
    (url, requests)
}

#[test]
fn an_idle_session_is_kept_alive_without_touching_the_page_until_it_is_closed() {
    let (url, requests) = mock_endpoint();
    let requests = || requests.lock().unwrap().clone();
    let mut session = Session::new(&url, json!({})).unwrap();
    session.keep_alive_every(Duration::from_millis(10));
    wait_for("three pings, the first of which fails", || (requests().len() > 3).then_some(()));
    assert!(requests()[1..].iter().all(|request| request == PING), "{:?}", requests());

    drop(session);
    std::thread::sleep(Duration::from_millis(200));
    let closed = requests().iter().position(|request| request == "DELETE /session/abc").unwrap();
    assert!(requests().len() <= closed + 2, "only a ping that was under way may follow: {:?}", requests());
}
