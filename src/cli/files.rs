//! The user's files: read within a limit, and replaced whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;
use tensormark_suite::{Format, Suite};

use super::exit::usage_error;

pub fn open(path: &Path, limit: usize) -> Result<File> {
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    let found = file.metadata().map_err(|error| unreadable(path, &error))?;
    if found.is_dir() {
        return Err(unreadable(path, &io::ErrorKind::IsADirectory.into()));
    }
    if found.len() > limit as u64 { Err(too_large(path, limit)) } else { Ok(file) }
}

fn unreadable(path: &Path, error: &io::Error) -> anyhow::Error {
    usage_error!("cannot read {}: {error}", path.display())
}

fn too_large(path: &Path, limit: usize) -> anyhow::Error {
    usage_error!("{} is over the limit of {} MiB", path.display(), limit >> 20)
}

pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    // A pipe has no length to ask for.
    let mut bytes = Vec::new();
    open(path, limit)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() > limit {
        return Err(too_large(path, limit));
    }
    String::from_utf8(bytes).map_err(|error| {
        let readable = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + readable.iter().filter(|&&byte| byte == b'\n').count();
        usage_error!("{}: line {line}: this is not UTF-8 text; save the file as UTF-8", path.display())
    })
}

/// A path that was found writable before the work began.
pub struct Output {
    /// As the user wrote it.
    pub name: PathBuf,
    /// With links followed, so that a link stays one.
    target: PathBuf,
}

impl Output {
    /// `input` is the file that the command reads, which must not be lost.
    pub fn check(name: &Path, input: Option<&Path>) -> Result<Self> {
        let output = Self { name: name.into(), target: name.canonicalize().unwrap_or_else(|_| name.into()) };
        if input.is_some_and(|input| input.canonicalize().is_ok_and(|input| input == output.target)) {
            return Err(usage_error!(
                "--output {} would replace the file that is being read",
                name.display()
            ));
        }
        output.probe().map_err(|error| usage_error!("cannot write {}: {error}", name.display()))?;
        Ok(output)
    }

    fn probe(&self) -> io::Result<()> {
        if self.is_stream() {
            return Ok(());
        }
        match File::options().append(true).open(&self.target) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => self.draft().map(drop).map_err(|error| error.kind().into()),
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let written = if self.is_stream() { fs::write(&self.target, bytes) } else { self.replace(bytes) };
        written.with_context(|| format!("cannot write {}", self.name.display()))
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.draft()?;
        draft.as_file().write_all(bytes)?;
        if let Ok(old) = self.target.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&self.target)?;
        Ok(())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.target.parent().unwrap_or(&self.target);
        tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
    }

    pub fn replaces_a_file(&self) -> bool {
        self.target.is_file()
    }

    /// A pipe or a device is written to, never replaced.
    fn is_stream(&self) -> bool {
        self.target.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    }
}

/// Where a command saves a suite that it has made.
pub struct SuiteOutput(Output, Format);

impl SuiteOutput {
    pub fn check(path: &Path, input: Option<&Path>) -> Result<Self> {
        let format = Format::of_file(&path.to_string_lossy()).ok_or_else(|| {
            usage_error!("--output {}: the name must end in .toml or .json", path.display())
        })?;
        Ok(Self(Output::check(path, input)?, format))
    }

    pub fn write(&self, suite: &Suite) -> Result<()> {
        self.0.write(suite.to_text(self.1).as_bytes())
    }
}
