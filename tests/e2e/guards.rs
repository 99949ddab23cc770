//! Whom the local server answers, and with what.

use std::io::{Read, Write};
use std::net::TcpStream;

use tensormark::remote::{Assignment, CLAIM, FRAGMENT, Message, SECRET_HEADER, TELL, WATCH};

use crate::support::{Family, Page, Sandbox, Server, dist};

/// Written by hand, since a client library would tidy the path and the Host.
fn send(port: u16, start: &str, headers: &[&str], body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
    let length = body.len();
    write!(
        stream,
        "{start} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    stream
}

/// The status, and the whole response.
fn ask(port: u16, start: &str, headers: &[&str], body: &str) -> (u16, String) {
    let mut response = String::new();
    send(port, start, headers, body).read_to_string(&mut response).unwrap();
    (response.split(' ').nth(1).unwrap().parse().unwrap(), response)
}

#[test]
fn the_page_comes_isolated_and_under_the_policy() {
    let server = Server::cli();
    let (status, response) = ask(server.port, "GET /", &["Host: localhost"], "");
    assert_eq!(status, 200);
    for header in [
        "cross-origin-opener-policy: same-origin",
        "cross-origin-embedder-policy: require-corp",
        "content-security-policy: script-src 'self' 'wasm-unsafe-eval';",
    ] {
        assert!(response.contains(header), "{header}");
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let server = Server::cli();
    for (headers, status) in [
        (&["Host: localhost:9", "Origin: http://localhost:9"][..], 200),
        (&["Host: 127.0.0.1:9"], 200),
        (&[], 403),
        (&["Host: other.example"], 403),
        (&["Host: localhost.other.example"], 403),
        (&["Host: localhost:9", "Origin: http://other.example"], 403),
        (&["Host: localhost:9", "Origin: http://localhost:10"], 403),
        (&["Host: localhost:9", "Origin: null"], 403),
    ] {
        assert_eq!(ask(server.port, "GET /", headers, "").0, status, "{headers:?}");
    }
}

#[test]
fn nothing_outside_the_site_is_served() {
    let server = Server::cli();
    let absolute = format!("/{}", crate::support::repository().join("Cargo.toml").display());
    for path in
        ["/../Cargo.toml", "/%2e%2e/Cargo.toml", "/onnxruntime/../../Cargo.toml", "/Cargo.toml", &absolute]
    {
        assert_eq!(ask(server.port, &format!("GET {path}"), &["Host: localhost"], "").0, 404, "{path}");
    }
    assert_eq!(ask(server.port, &format!("POST {CLAIM}"), &["Host: localhost"], "").0, 405);
}

/// The test plays the page; the browser is a script that only passes on its address.
#[test]
fn only_the_page_that_claimed_the_job_is_heard() {
    let sandbox = Sandbox::new();
    sandbox
        .script("browser", &format!("echo \"${{!#}}\" >'{}'; exec sleep 600", sandbox.path("url").display()));
    let running = sandbox.start(&["run", "default", "--browser", "./browser"]);
    let url = sandbox.line_of("url");
    let (address, ticket) = url.split_once(&format!("/{FRAGMENT}")).unwrap();
    let port = address.rsplit(':').next().unwrap().parse().unwrap();
    let shown = |secret: &str| format!("{SECRET_HEADER}: {secret}");
    let post = |path: &str, secret: &str, body: &str| {
        ask(port, &format!("POST {path}"), &["Host: localhost", &shown(secret)], body)
    };

    assert_eq!(post(CLAIM, "a guess", "").0, 403);
    let (_, granted) = post(CLAIM, ticket, "");
    let Assignment { key, .. } = serde_json::from_str(granted.split_once("\r\n\r\n").unwrap().1).unwrap();
    assert_eq!(post(CLAIM, ticket, "").0, 403, "a ticket works once");
    let message = serde_json::to_string(&Message::Failed("not from the page".into())).unwrap();
    for secret in ["", ticket] {
        assert_eq!(post(TELL, secret, &message).0, 403);
        assert_eq!(post(WATCH, secret, "").0, 403);
    }

    // The tab dies, and its browser lives on. The request in between lets the server take up the watch.
    let watch = send(port, &format!("POST {WATCH}"), &["Host: localhost", &shown(&key)], "");
    post(CLAIM, "", "");
    drop(watch);
    running.wait().exits(3).says("its page was closed or crashed");
    sandbox.assert_nothing_is_left();
}

#[test]
fn a_job_link_to_a_static_site_opens_the_ordinary_page() {
    let server = Server::plain(dist());
    let page = Page::open(Family::Chromium, &format!("{}{FRAGMENT}0123456789abcdef", server.url));
    // A page that has taken a job draws nothing.
    page.find("button");
    assert_eq!(page.count("table"), 0);
}
