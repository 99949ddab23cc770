//! The site, served as the CLI does it or as a plain static host does.

use std::path::PathBuf;
use std::process::Command;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::AppendHeaders;
use axum::routing::get;
use tokio::sync::oneshot;

use super::{Running, Sandbox};

/// Dropping it stops it.
pub struct Server {
    /// Of the page. It ends in a slash.
    pub url: String,
    pub port: u16,
    _owner: Box<dyn std::any::Any>,
}

impl Server {
    /// `tensormark serve`: isolation headers, and the Content-Security-Policy.
    pub fn cli() -> Self {
        let mut running = Running::start(Command::new(Sandbox::PROGRAM).arg("serve"));
        let port = running.port_after("http://127.0.0.1:");
        Self { url: format!("http://127.0.0.1:{port}/"), port, _owner: Box::new(running) }
    }

    /// Any folder, such as [`super::dist`], under a sub-path and with no special headers.
    pub fn plain(folder: PathBuf) -> Self {
        Self::of_folder(folder, &[])
    }

    /// The same, with the headers of cross-origin isolation.
    pub fn isolated(folder: PathBuf) -> Self {
        const HEADERS: &[(&str, &str)] = &[
            ("cross-origin-opener-policy", "same-origin"),
            ("cross-origin-embedder-policy", "require-corp"),
        ];
        Self::of_folder(folder, HEADERS)
    }

    fn of_folder(folder: PathBuf, headers: &'static [(&str, &str)]) -> Self {
        let file = move |name: &str| {
            let media_type = mime_guess::from_path(name).first_or_octet_stream().to_string();
            let bytes = std::fs::read(folder.join(name)).map_err(|_| StatusCode::NOT_FOUND)?;
            Ok::<_, StatusCode>((
                [(header::CONTENT_TYPE, media_type)],
                AppendHeaders(headers.to_vec()),
                bytes,
            ))
        };
        let index = file.clone();
        let app =
            Router::new().route("/some/path/", get(move || std::future::ready(index("index.html")))).route(
                "/some/path/{*name}",
                get(move |Path(name): Path<String>| std::future::ready(file(&name))),
            );

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let (stop, stopped) = oneshot::channel::<()>();
        std::thread::spawn(move || {
            runtime.spawn(axum::serve(listener, app).into_future());
            runtime.block_on(stopped)
        });
        Self { url: format!("http://127.0.0.1:{port}/some/path/"), port, _owner: Box::new(stop) }
    }
}
