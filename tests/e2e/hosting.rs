//! The site on a plain static host: under a sub-path, with no headers, offline, and redeployed.

use sha2::{Digest, Sha256};

use crate::support::{Family, Page, Server, copy_of_site};
use crate::workbench::run_tiny;

const CACHED: &str = "document.documentElement.dataset.offline";

#[test]
fn it_is_isolated_without_headers_takes_a_new_deployment_and_runs_offline() {
    let site = copy_of_site();
    let server = Server::plain(site.path(""));
    let url = server.url.clone();
    let page = Page::open(Family::Chromium, &url);
    page.wait_until(&format!("crossOriginIsolated && {CACHED}"));
    // WebDriver's reload is a hard one, which passes the service worker by. The page must still start.
    page.reload();
    page.wait_until(CACHED);

    let old = site.read("page.js");
    let new = format!("{old}\nwindow.deployment = 2;");
    let digest = |text: &str| format!("{:x}", Sha256::digest(text));
    site.write("index.html", site.read("index.html").replace(&digest(&old), &digest(&new)));
    page.goto(&url);
    page.wait_for_text("#loading", "could not start");
    site.write("page.js", new);
    page.goto(&url);
    page.wait_until(&format!("window.deployment === 2 && {CACHED}"));

    drop(server);
    page.wait_until("fetch('nothing').then(() => null, () => true)");
    page.goto(&url);
    page.wait_until("window.deployment === 2");
    assert!(run_tiny(&page).environment.cross_origin_isolated);
    let requests = page.script("return performance.getEntriesByType('resource').map((it) => it.name)", &[]);
    assert!(
        requests.as_array().unwrap().iter().all(|name| name.as_str().unwrap().starts_with(&url)),
        "{requests}"
    );
}
