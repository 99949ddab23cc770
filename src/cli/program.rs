//! Which browsers this machine has.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::exit::usage_error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Chromium,
    Firefox,
}

impl Family {
    pub fn named(word: &Path) -> Option<Self> {
        match word.to_str()?.to_ascii_lowercase().as_str() {
            "chromium" | "chrome" => Some(Self::Chromium),
            "firefox" => Some(Self::Firefox),
            _ => None,
        }
    }

    pub fn of_program(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        if name.contains("firefox") { Self::Firefox } else { Self::Chromium }
    }

    /// Where Linux and macOS keep it.
    pub fn installed(self) -> Vec<PathBuf> {
        let places: &[&str] = match self {
            Self::Chromium => &[
                "chromium",
                "google-chrome",
                "google-chrome-stable",
                "chromium-browser",
                "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "/Applications/Chromium.app/Contents/MacOS/Chromium",
            ],
            Self::Firefox => &["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"],
        };
        let mut found: Vec<_> = places.iter().filter_map(|place| which::which(place).ok()).collect();
        found.dedup_by_key(|path| path.canonicalize().ok());
        found
    }
}

pub struct Program(pub PathBuf);

impl Program {
    /// The programs to try, in order. Never empty. `choice` is a family's name or a path.
    pub fn find(choice: Option<&Path>) -> Result<Vec<Self>> {
        let families = match choice.map(|choice| Family::named(choice).ok_or(choice)) {
            None => vec![Family::Chromium, Family::Firefox],
            Some(Ok(family)) => vec![family],
            Some(Err(path)) => {
                let unknown =
                    |_| usage_error!("--browser {} is not chromium, firefox or a program", path.display());
                return which::which(path).map(|path| vec![Self(path)]).map_err(unknown);
            }
        };
        let (apt, brew) = match families[0] {
            Family::Chromium => ("chromium", "google-chrome"),
            Family::Firefox => ("firefox-esr", "firefox"),
        };
        let install = match cfg!(target_os = "macos") {
            true => format!("brew install --cask {brew}"),
            false => format!("sudo apt-get install {apt}"),
        };

        let found: Vec<_> = families.into_iter().flat_map(Family::installed).map(Self).collect();
        ensure!(!found.is_empty(), "no browser was found. Name one with --browser PATH, or run: {install}");
        Ok(found)
    }

    /// Where it can see a profile. A snap has a `/tmp` of its own, but shares one folder of the user's.
    pub fn profile_parent(&self) -> PathBuf {
        match snap_name(&self.0).zip(dirs::home_dir()) {
            Some((name, home)) => home.join("snap").join(name).join("common"),
            None => std::env::temp_dir(),
        }
    }
}

/// A snap's command lies in `snap/bin`. Ubuntu's packages put a link or a short script in front of it.
fn snap_name(program: &Path) -> Option<String> {
    const MOST_LINKS: usize = 8;
    const SCRIPT_BYTES: u64 = 16 << 10;
    let name_in = |text: &str| {
        let command = text.split_once("/snap/bin/")?.1;
        let name = command.split(|char: char| !char.is_ascii_alphanumeric() && char != '-').next()?;
        (!name.is_empty()).then(|| name.to_string())
    };
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut links = std::iter::successors(std::path::absolute(program).ok(), follow).take(MOST_LINKS);
    links.find_map(|path| name_in(path.to_str()?)).or_else(|| {
        let mut script = String::new();
        File::open(program).ok()?.take(SCRIPT_BYTES).read_to_string(&mut script).ok()?;
        script.lines().filter(|line| !line.trim_start().starts_with('#')).find_map(name_in)
    })
}
