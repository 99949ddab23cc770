//! A suite in a link's fragment, which a browser never sends to the host.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use tensormark_suite::limits::LINK_INFLATED_BYTES;

const KEY: &str = "#suite=";
const VERSION: &str = "1";
const BEST_COMPRESSION: u8 = 9;
/// Chromium opens no address longer than 2 MiB, and Firefox none longer than 1 MiB.
const FRAGMENT_BYTES: usize = 1_000_000;

/// The fragment that holds this text, with its `#`. The zlib checksum exposes a link that was cut or altered.
pub fn fragment(suite_text: &str) -> Result<String, String> {
    if suite_text.len() > LINK_INFLATED_BYTES {
        return Err(too_large());
    }
    let packed = URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(suite_text.as_bytes(), BEST_COMPRESSION));
    if packed.len() > FRAGMENT_BYTES {
        return Err("the link would be longer than browsers open; share the suite as a file".into());
    }
    Ok(format!("{KEY}{VERSION}.{packed}"))
}

/// The text in a fragment. `None` if the fragment is not a suite's.
pub fn suite_text(fragment: &str) -> Option<Result<String, String>> {
    fragment.strip_prefix(KEY).map(unpack)
}

fn unpack(payload: &str) -> Result<String, String> {
    const DAMAGED: &str = "the link is cut short or damaged; ask for it again";
    let (version, packed) = payload.split_once('.').ok_or(DAMAGED)?;
    if version != VERSION {
        return Err(format!("this version opens links of format {VERSION}, not {version:.10}"));
    }
    let bytes = URL_SAFE_NO_PAD.decode(packed).map_err(|_| DAMAGED)?;
    match decompress_to_vec_zlib_with_limit(&bytes, LINK_INFLATED_BYTES) {
        Ok(inflated) => String::from_utf8(inflated).map_err(|_| DAMAGED.into()),
        Err(error) if error.status == TINFLStatus::HasMoreOutput => Err(too_large()),
        Err(_) => Err(DAMAGED.into()),
    }
}

fn too_large() -> String {
    format!("the suite is over a link's limit of {} MiB; share it as a file", LINK_INFLATED_BYTES >> 20)
}
