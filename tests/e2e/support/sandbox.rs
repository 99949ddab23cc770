//! Running the CLI in a folder of its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;
use tensormark_report::Report;

use super::{Running, wait_for};

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub const PROGRAM: &str = env!("CARGO_BIN_EXE_tensormark");

    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn script(&self, name: &str, body: &str) {
        let path = self.write(name, format!("#!/usr/bin/env bash\nset -eu\n{body}\n"));
        fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Waits until a script has written a whole line to this file.
    pub fn line_of(&self, name: &str) -> String {
        wait_for(name, || Some(fs::read_to_string(self.path(name)).ok()?.strip_suffix('\n')?.into()))
    }

    pub fn report(&self, name: &str) -> Report {
        Report::parse(&self.read(name)).unwrap()
    }

    /// Any program, run here, with its scratch files and its cache here too.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("TMPDIR", self.path("tmp"));
        command.env("TENSORMARK_CACHE", self.path("cache"));
        command
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running::start(self.command(Self::PROGRAM).args(args))
    }

    pub fn tensormark(&self, args: &[&str]) -> Outcome {
        self.start(args).wait()
    }

    /// Runs a TOML suite, and checks the exit code.
    #[track_caller]
    pub fn run(&self, suite: &str, flags: &[&str], code: i32) -> (Report, Outcome) {
        self.write("suite.toml", suite);
        let outcome = self.tensormark(&[&["run", "suite.toml", "--output", "report.json"], flags].concat());
        outcome.exits(code);
        (self.report("report.json"), outcome)
    }

    /// No profile, and no process whose command line names one.
    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        let scratch = self.path("tmp");
        wait_for("the browser's processes to end", || {
            let listed = Command::new("ps").args(["-A", "-ww", "-o", "args="]).output().unwrap().stdout;
            (!String::from_utf8_lossy(&listed).contains(scratch.to_str().unwrap())).then_some(())
        });
        let left: Vec<_> = fs::read_dir(scratch).unwrap().collect();
        assert!(left.is_empty(), "{left:?}");
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream, wherever its lines were wrapped.
    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        assert!(
            all.split_whitespace().collect::<Vec<_>>().join(" ").contains(words),
            "no `{words}` in:\n{all}"
        );
        self
    }
}
