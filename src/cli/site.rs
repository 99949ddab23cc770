//! Where the site's files come from.

use std::borrow::Cow;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use rust_embed::Embed;

use super::exit::Exit;
use super::sources::{self, Workshop};
use super::terminal;

const ONNXRUNTIME: &str = "onnxruntime/";
/// The runtime's own code, which every version of it has.
const ONNXRUNTIME_WASM: &str = "onnxruntime/ort-wasm-simd-threaded.wasm";

/// `scripts/build` sets this to a digest of the `dist/` that it has just made. A new digest makes
/// Cargo embed the files again, and any other build ignores a `dist/` of unknown age.
const EMBEDDED_DIGEST: Option<&str> = option_env!("TENSORMARK_SITE_DIGEST");

#[derive(Embed)]
#[folder = "dist"]
#[allow_missing = true]
struct Dist;

pub enum Site {
    Embedded,
    Folder(PathBuf),
}

impl Site {
    pub fn open() -> Result<Self> {
        if cfg!(debug_assertions) {
            let dist = Path::new(env!("CARGO_MANIFEST_DIR")).join("dist");
            ensure!(
                dist.join("index.html").exists(),
                "a debug build serves {}; run `trunk build` first",
                dist.display()
            );
            Ok(Self::Folder(dist))
        } else if EMBEDDED_DIGEST.is_some() {
            Ok(Self::Embedded)
        } else {
            build_once().map(Self::Folder)
        }
    }

    /// None for any path that could lead out of the site.
    pub fn file(&self, path: &str) -> Option<Cow<'static, [u8]>> {
        if !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let own = match self {
            Self::Embedded => Dist::get(path).map(|file| file.data),
            Self::Folder(folder) => fs::read(folder.join(path)).ok().map(Cow::Owned),
        };
        own.or_else(|| {
            let added = path.starts_with(ONNXRUNTIME).then(vendor_folder)?.ok()?;
            fs::read(added.join(path)).ok().map(Cow::Owned)
        })
    }

    pub fn has_onnxruntime(&self) -> bool {
        self.file(ONNXRUNTIME_WASM).is_some()
    }
}

/// An installed binary has no site inside it, only the sources.
fn build_once() -> Result<PathBuf> {
    let site = sources::cache()?.join("site");
    if site.exists() {
        return Ok(site);
    }
    let workshop = Workshop::open()?;
    // Another process may have built it while we waited for the workshop.
    if !site.exists() {
        workshop.require(&["wasm-target", "trunk", "wasm-bindgen"])?;
        terminal::note(&format!(
            "Building the site into {}. This happens once, and takes minutes.",
            site.display()
        ));
        sources::perform(workshop.command("trunk").arg("build"))?;
        fs::rename(workshop.folder.join("dist"), &site)?;
    }
    Ok(site)
}

fn vendor_folder() -> Result<PathBuf> {
    Ok(Workshop::folder()?.join("vendor"))
}

pub fn add_onnxruntime() -> Result<Exit> {
    let workshop = Workshop::open()?;
    sources::perform(&mut workshop.command(workshop.folder.join("scripts/add-onnxruntime")))?;
    Ok(Exit::Passed)
}
