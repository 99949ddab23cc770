//! Handing bytes and text to the user.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

/// Browsers read the blob some time after the click.
const KEEP_BLOB_MS: u32 = 60_000;

pub fn download(name: &str, media_type: &str, bytes: &[u8]) {
    if let Err(error) = try_download(name, media_type, bytes) {
        let _ = window().alert_with_message(&format!("{name} could not be saved: {error:?}"));
    }
}

fn try_download(name: &str, media_type: &str, bytes: &[u8]) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(KEEP_BLOB_MS, move || drop(Url::revoke_object_url(&url))).forget();
    Ok(())
}

/// Resolves to whether the text is on the clipboard. Where the browser refuses, as it does over plain HTTP,
/// shows the text to copy by hand.
pub fn copy_text(text: &str) -> impl Future<Output = bool> + use<> {
    // Browsers allow this only while they handle the click.
    let written = window().is_secure_context().then(|| window().navigator().clipboard().write_text(text));
    let text = text.to_owned();
    async move {
        let is_copied = match written {
            Some(promise) => JsFuture::from(promise).await.is_ok(),
            None => false,
        };
        if !is_copied {
            let _ = window().prompt_with_message_and_default("The clipboard was refused. Copy this:", &text);
        }
        is_copied
    }
}
