//! Where the site's files come from.

use std::borrow::Cow;
use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rust_embed::Embed;

use super::build_dir::{self, BuildDir};
use super::exit::Exit;
use super::sources;
use super::terminal;

const ONNXRUNTIME: &str = "onnxruntime/";
/// The runtime's own code, which every version of it has.
const ONNXRUNTIME_WASM: &str = "onnxruntime/ort-wasm-simd-threaded.wasm";

/// `scripts/build` and `scripts/package` set this to a digest of the `dist/` that they have just made. A new
/// digest makes Cargo embed the files again, and any other build ignores a `dist/` of unknown age.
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

/// A binary that was installed from git or a checkout has no site inside it, only the sources.
fn build_once() -> Result<PathBuf> {
    let site = build_dir::cache()?.join("site");
    if site.exists() {
        return Ok(site);
    }
    let build_dir = BuildDir::open()?;
    // Another process may have built it while we waited for the folder.
    if !site.exists() {
        build_dir.require(&["wasm-target", "trunk", "wasm-bindgen"])?;
        terminal::note(&format!(
            "Building the site into {}. This happens once, and takes minutes.",
            site.display()
        ));
        run_trunk(&build_dir, sources::module_links(&sources::carried()).count())?;
        fs::rename(build_dir.folder.join("dist"), &site)?;
    }
    Ok(site)
}

/// Passes on what the tools print, and counts the modules. Linking one prints nothing for minutes, so a
/// terminal also gets a running clock.
fn run_trunk(build_dir: &BuildDir, modules: usize) -> Result<()> {
    let (output, writer) = io::pipe()?;
    // The command, and with it our end of the pipe, is dropped at once.
    let mut trunk = (build_dir.command("trunk").arg("build").env("CARGO_TERM_COLOR", "never"))
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()
        .context("cannot start trunk")?;
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} modules, {elapsed_precise}")?;
    let bar = ProgressBar::new(modules as u64).with_style(style);
    bar.enable_steady_tick(Duration::from_secs(1));
    for line in BufReader::new(output).split(b'\n') {
        let mut line = String::from_utf8_lossy(&line?).into_owned();
        // Cargo's last line for each module.
        if line.contains("Finished") {
            bar.inc(1);
            line = format!("Built {} of {modules} modules.", bar.position());
        }
        bar.suspend(|| terminal::note(&line));
    }
    bar.finish_and_clear();
    let status = trunk.wait()?;
    ensure!(status.success(), "trunk failed ({status})");
    Ok(())
}

fn vendor_folder() -> Result<PathBuf> {
    Ok(BuildDir::folder()?.join("vendor"))
}

pub fn add_onnxruntime() -> Result<Exit> {
    let build_dir = BuildDir::open()?;
    build_dir::perform(&mut build_dir.command(build_dir.folder.join("scripts/add-onnxruntime")))?;
    Ok(Exit::Passed)
}
