//! A headless browser of our own, with a new profile and no driver.

use std::fs::{self, File};

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::program::{Family, Program};

const LOG: &str = "browser.log";
const FIREFOX_PREFERENCES: &str = include_str!("firefox-preferences.txt");

/// None of these touches the JavaScript engine, so kernels run as they do in a user's browser.
pub fn chromium_flags() -> Vec<&'static str> {
    vec![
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
    ]
}

/// Chromium does not start as root without it.
pub const NO_SANDBOX: &str = "--no-sandbox";

pub fn is_root() -> bool {
    // SAFETY: geteuid has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// Dropping it ends every process that it started, and removes the profile.
pub struct Browser {
    child: Child,
    group: libc::pid_t,
    profile: TempDir,
}

impl Browser {
    pub fn start(program: &Program, url: &str) -> Result<Self> {
        let (parent, Program(program)) = (program.profile_parent(), program);
        let profile = fs::create_dir_all(&parent)
            .and_then(|()| TempDir::with_prefix_in("tensormark-", &parent))
            .with_context(|| format!("cannot make a browser profile in {}", parent.display()))?;
        let folder = profile.path();
        let mut command = Command::new(std::path::absolute(program)?);
        match Family::of_program(program) {
            Family::Chromium => {
                // Only loopback has an address, so whatever still calls home fails at once.
                let offline =
                    ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
                command
                    .args(chromium_flags())
                    .args(is_root().then_some(NO_SANDBOX))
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
        // A stack trace follows Chromium's fatal line, and says nothing.
        let fatal = log.lines().find(|line| line.contains("FATAL"));
        let last = || log.lines().rfind(|line| !line.trim().is_empty());
        let crash_message = fatal.or_else(last).unwrap_or("it printed nothing");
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
