//! The cache in which the carried sources are built, and running tools there.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::sources::{self, Sources};
use super::terminal;

/// This build's part of the cache. Two commits can share a version, so the name holds a digest too.
pub fn cache() -> Result<PathBuf> {
    let mut digest = Sha256::new();
    for (path, bytes) in sources::carried() {
        digest.update(path);
        digest.update(bytes);
    }
    let digest = format!("{:x}", digest.finalize());
    Ok(cache_root()?.join(format!("{}-{digest:.12}", env!("CARGO_PKG_VERSION"))))
}

fn cache_root() -> Result<PathBuf> {
    match std::env::var_os("TENSORMARK_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(std::path::absolute(folder)?),
        None => Ok(dirs::cache_dir()
            .context("there is no cache folder; set TENSORMARK_CACHE")?
            .join("tensormark")),
    }
}

/// Sources on disk, for one process at a time.
pub struct BuildDir {
    pub folder: PathBuf,
    /// Shared by all versions, so that dependencies are compiled once.
    pub target: PathBuf,
    _lock: File,
}

impl BuildDir {
    pub fn folder() -> Result<PathBuf> {
        Ok(cache()?.join("sources"))
    }

    /// Starts with the sources as they were carried.
    pub fn open() -> Result<Self> {
        let (root, folder) = (cache_root()?, Self::folder()?);
        fs::create_dir_all(&folder).with_context(|| unwritable(&root))?;
        let lock = File::create(root.join("lock")).with_context(|| unwritable(&root))?;
        if lock.try_lock().is_err() {
            terminal::note("Waiting for another tensormark to finish its build.");
            lock.lock()?;
        }
        let build_dir = Self { folder, target: root.join("target"), _lock: lock };
        build_dir.write(&sources::carried())?;
        Ok(build_dir)
    }

    /// Even over equal files: Cargo goes by dates, and last built perhaps another version's sources.
    pub fn write(&self, sources: &Sources) -> Result<()> {
        let written = sources.iter().try_for_each(|(path, bytes)| {
            let file = self.folder.join(path);
            fs::create_dir_all(file.parent().unwrap_or(&self.folder))?;
            fs::write(&file, bytes)?;
            let mode = if bytes.starts_with(b"#!") { 0o755 } else { 0o644 };
            fs::set_permissions(&file, Permissions::from_mode(mode))
        });
        written.with_context(|| unwritable(&self.folder))
    }

    /// Runs in the sources, free of the flags in the user's environment, which would drop simd128.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdin(Stdio::null()).env("CARGO_TARGET_DIR", &self.target);
        command.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
        command
    }

    /// Installs nothing. The error gives the command for each tool that is missing.
    pub fn require(&self, tools: &[&str]) -> Result<()> {
        let mut check = self.command("bash");
        let missing = output_of(
            check.args(["-c", r#"source scripts/tools.sh && list_missing "$@""#, "-"]).args(tools),
        )?;
        ensure!(missing.is_empty(), "this needs tools that are missing. Install them with:\n{missing}");
        Ok(())
    }
}

fn unwritable(folder: &Path) -> String {
    format!("cannot write to {}; set TENSORMARK_CACHE to another folder", folder.display())
}

/// Shows the tool's output as it goes, on standard error.
pub fn perform(command: &mut Command) -> Result<()> {
    output_of(command.stdout(std::io::stderr()).stderr(Stdio::inherit())).map(drop)
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {program}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{program} failed ({})\n{}", output.status, complaint.trim_end());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().into())
}
