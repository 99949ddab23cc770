//! The site on loopback, for this machine's browsers only.

use std::net::Ipv4Addr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::runtime::{self, Runtime};

use super::exit::Exit;
use super::site::Site;
use super::terminal;

const HEADERS: [(&str, &str); 5] = [
    // Isolation gives the page its finest clock.
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "require-corp"),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-cache"),
];

const PAGE_POLICY: &str = "script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; frame-ancestors 'none'";
/// The loader alone may import a blob: the glue of a module that the user picked.
const LOADER_POLICY: &str = "script-src 'self' 'wasm-unsafe-eval' blob:";

pub fn serve(port: u16) -> Result<Exit> {
    let site = Site::open()?;
    runtime()?.block_on(async {
        let (port, serving) = bind(port, site, Router::new()).await?;
        terminal::print(&format!("http://127.0.0.1:{port}/\n"))?;
        terminal::note("Open this address in a browser. Ctrl-C stops the server.");
        serving.await?;
        Ok(Exit::Passed)
    })
}

pub fn runtime() -> std::io::Result<Runtime> {
    runtime::Builder::new_current_thread().enable_all().build()
}

/// The port that was bound, and the future that serves `routes` and the site on it.
pub async fn bind(
    port: u16,
    site: Site,
    routes: Router,
) -> Result<(u16, impl Future<Output = std::io::Result<()>>)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
    let app = routes.fallback_service(get(file).with_state(Arc::new(site))).layer(middleware::from_fn(guard));
    Ok((listener.local_addr()?.port(), axum::serve(listener, app).into_future()))
}

async fn guard(request: Request, next: Next) -> Response {
    if !is_local(request.headers()) {
        return (StatusCode::FORBIDDEN, "This server answers only to its own page, opened as localhost.\n")
            .into_response();
    }
    let policy = if request.uri().path() == "/worker.js" { LOADER_POLICY } else { PAGE_POLICY };
    let mut response = next.run(request).await;
    for (name, value) in HEADERS.into_iter().chain([("content-security-policy", policy)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Another site's name may resolve to loopback, and its scripts may post here. Any port will do,
/// since a tunnel can change it.
fn is_local(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        matches!(host.host(), "localhost" | "127.0.0.1" | "[::1]")
            && headers.get_all(header::ORIGIN).iter().all(|origin| *origin == format!("http://{host}"))
    })
}

async fn file(State(site): State<Arc<Site>>, uri: Uri) -> Response {
    let path = uri.path().strip_prefix('/').filter(|path| !path.is_empty()).unwrap_or("index.html");
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    match site.file(path) {
        Some(bytes) => ([(header::CONTENT_TYPE, media_type.as_ref())], bytes).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
