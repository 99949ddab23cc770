//! A child process that does not outlive its test.

use std::fs;
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::{Outcome, wait_for};

pub struct Running {
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let [stdout, stderr] = [(); 2].map(|()| NamedTempFile::new().unwrap());
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self { child, stdout, stderr }
    }

    /// Waits until it has printed `before` and then a number.
    pub fn port_after(&mut self, before: &str) -> u16 {
        wait_for(before, || {
            assert!(self.child.try_wait().unwrap().is_none(), "it ended: {}", text(&self.stderr));
            let printed = text(&self.stdout);
            printed.split_once(before)?.1.split_once(|char: char| !char.is_ascii_digit())?.0.parse().ok()
        })
    }

    /// Such as `INT`.
    pub fn signal(&self, name: &str) {
        Self::signal_process(self.child.id(), name);
    }

    pub fn signal_process(id: u32, name: &str) {
        let kill = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &id.to_string()]).status();
        assert!(kill.unwrap().success());
    }

    pub fn wait(mut self) -> Outcome {
        let code = self.child.wait().unwrap().code();
        Outcome { code, stdout: text(&self.stdout), stderr: text(&self.stderr) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.try_wait().unwrap().is_none() {
            self.signal("TERM");
            self.child.wait().unwrap();
        }
    }
}

fn text(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned()
}
