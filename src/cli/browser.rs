//! A headless browser of our own, with a new profile and no driver.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::exit::refusal;

const LOG: &str = "browser.log";
const FIREFOX_PREFERENCES: &str = include_str!("firefox-preferences.txt");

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
    pub fn installed(self) -> Option<PathBuf> {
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
        places.iter().find_map(|place| which::which(place).ok())
    }
}

/// None of these touches the JavaScript engine, so kernels run as they do in a user's browser.
pub fn chromium_flags() -> Vec<&'static str> {
    let mut flags = vec![
        "--headless",
        "--no-first-run",
        "--no-default-browser-check",
        "--password-store=basic",
        "--use-mock-keychain",
        // Work in the background would compete with the kernels.
        "--disable-background-networking",
        "--disable-breakpad",
        "--disable-component-extensions-with-background-pages",
        "--disable-component-update",
        "--disable-default-apps",
        "--disable-extensions",
        // The browser's own controls are web pages, and loading them is most of its start-up.
        "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup,\
         WebUIReloadButton,MediaRouter,OptimizationHints,SpareRendererForSitePerProcess,Translate",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        // Nobody looks at the page, and it must not be slowed for that.
        "--disable-background-timer-throttling",
        "--disable-backgrounding-occluded-windows",
        "--disable-renderer-backgrounding",
    ];
    // SAFETY: geteuid has no preconditions.
    if unsafe { libc::geteuid() } == 0 {
        // Chromium does not start as root without it.
        flags.push("--no-sandbox");
    }
    flags
}

pub struct Program(PathBuf);

impl Program {
    /// `choice` is a family's name or a path.
    pub fn find(choice: Option<&Path>) -> Result<Self> {
        let families = match choice.map(|choice| Family::named(choice).ok_or(choice)) {
            None => vec![Family::Chromium, Family::Firefox],
            Some(Ok(family)) => vec![family],
            Some(Err(path)) => {
                let unknown =
                    |_| refusal!("--browser {} is not chromium, firefox or a program", path.display());
                return which::which(path).map(Self).map_err(unknown);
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
        let found = families.into_iter().find_map(Family::installed).map(Self);
        found
            .with_context(|| format!("no browser was found. Name one with --browser PATH, or run: {install}"))
    }
}

/// Dropping it ends every process that it started, and removes the profile.
pub struct Browser {
    child: Child,
    group: libc::pid_t,
    profile: TempDir,
}

impl Browser {
    pub fn start(Program(program): &Program, url: &str) -> Result<Self> {
        let profile = TempDir::with_prefix("tensormark-").context("cannot make a browser profile")?;
        let folder = profile.path();
        let mut command = Command::new(std::path::absolute(program)?);
        match Family::of_program(program) {
            Family::Chromium => {
                // Only loopback has an address, so whatever still calls home fails at once.
                let offline =
                    ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
                command
                    .args(chromium_flags())
                    .args(offline)
                    .arg(format!("--user-data-dir={}", folder.display()));
            }
            Family::Firefox => {
                fs::write(folder.join("user.js"), FIREFOX_PREFERENCES)?;
                command.args(["--headless", "--no-remote", "--profile"]).arg(folder);
                command.env("MOZ_CRASHREPORTER_DISABLE", "1");
            }
        }
        let log = File::create(folder.join(LOG))?;
        command.arg(url).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // A killed browser leaves its scratch files, so they go in the profile. The path is relative
        // because Chromium puts a socket there, and a socket's path must be short.
        command.current_dir(folder).env("TMPDIR", ".").env("XDG_CONFIG_HOME", folder);
        // In a group of its own it does not see Ctrl-C, and can be ended as a whole.
        command.process_group(0);
        #[cfg(target_os = "linux")]
        // SAFETY: prctl is safe to call between fork and exec.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        let child = command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        let group = child.id().context("the browser has no process")?.cast_signed();
        Ok(Self { child, group, profile })
    }

    /// Waits for the browser to end by itself, which it should not.
    pub async fn ended(&mut self) -> anyhow::Error {
        let status =
            self.child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read(self.profile.path().join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let crash_message = log.lines().rfind(|line| !line.trim().is_empty()).unwrap_or("it printed nothing");
        anyhow!("{crash_message}").context(format!("the browser ended ({status})"))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // SAFETY: killpg takes any group, and this one is ours.
        unsafe { libc::killpg(self.group, libc::SIGKILL) };
        // A dying process can still add a file to the profile.
        for _ in 0..200 {
            let ended = !matches!(self.child.try_wait(), Ok(None));
            if ended && (fs::remove_dir_all(self.profile.path()).is_ok() || !self.profile.path().exists()) {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
