//! Modules, from this build of the site or from a file that the user picked.

use std::collections::HashMap;

use futures_util::future::try_join;
use js_sys::{JsString, Uint8Array};
use sha2::{Digest, Sha256};
use tensormark_protocol::module_file::ModuleFile;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

use super::{document, error_text, window};

/// What the loader needs. The wasm stays outside our own memory, which never shrinks.
pub struct Code {
    /// None for a build of the user's.
    pub site_name: Option<String>,
    pub glue: JsString,
    pub wasm: Uint8Array,
}

impl Code {
    pub async fn of_site(name: &str) -> Result<Self, String> {
        let (glue, wasm) = (format!("{name}.js"), format!("{name}_bg.wasm"));
        let (glue, wasm) = try_join(fetch_verified(&glue), fetch_verified(&wasm)).await?;
        Ok(Self {
            site_name: Some(name.into()),
            glue: String::from_utf8_lossy(&glue.to_vec()).as_ref().into(),
            wasm,
        })
    }

    pub fn of_file(file: &ModuleFile) -> Self {
        Self { site_name: None, glue: file.glue.as_str().into(), wasm: file.wasm[..].into() }
    }
}

/// The digest in the query keeps a cache from answering with another build's file.
pub fn url_of(path: &str) -> Result<String, String> {
    Ok(format!("{path}?{}", digest_of(path)?))
}

/// scripts/stamp-site lists each file's SHA-256 in the page.
fn digest_of(path: &str) -> Result<String, String> {
    let list = document().get_element_by_id("site-files").and_then(|element| element.text_content());
    let digests = serde_json::from_str::<HashMap<String, String>>(&list.unwrap_or_default());
    digests.unwrap_or_default().remove(path).ok_or_else(|| format!("this build of the site has no {path}"))
}

/// Where a cut connection cannot be told from a site that has changed.
pub(super) fn not_loaded(what: &str, cause: &str) -> String {
    format!("{what} did not load ({cause}). Check the connection, and reload the page")
}

async fn fetch_verified(path: &str) -> Result<Uint8Array, String> {
    /// The service worker's answer for a file that does not match its digest.
    const CONFLICT: u16 = 409;
    let failed = |error: JsValue| {
        format!("{path} did not download ({}). Reconnect, and try again", error_text(&error))
    };
    let changed =
        || format!("{path} is damaged, or the site has changed since this page was opened. Reload the page");
    let response = JsFuture::from(window().fetch_with_str(&url_of(path)?)).await.map_err(failed)?;
    let response: Response = response.unchecked_into();
    match response.status() {
        _ if response.ok() => {}
        CONFLICT => return Err(changed()),
        status => return Err(not_loaded(path, &format!("the server answered {status}"))),
    }
    let bytes =
        Uint8Array::new(&JsFuture::from(response.array_buffer().map_err(failed)?).await.map_err(failed)?);
    if format!("{:x}", Sha256::digest(bytes.to_vec())) != digest_of(path)? {
        return Err(changed());
    }
    Ok(bytes)
}
