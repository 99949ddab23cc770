//! Writing to the terminal. Results go to standard output, and all else to standard error.

use std::io::{self, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

/// Text from a user, a report or an engine, with nothing left that a terminal would obey.
pub fn plain(text: &str) -> String {
    let harmless = |char: char| match char {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if char.is_control() => char::REPLACEMENT_CHARACTER,
        _ => char,
    };
    text.chars().map(harmless).collect()
}

/// A reader that has gone away, as `head` does, is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(plain).collect();
    // If this fails there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

pub fn complain(error: &anyhow::Error) {
    note(&format!("error: {error:#}"));
}

/// The terminal's columns, up to a width that still reads well.
pub fn width() -> usize {
    const WIDEST: usize = 120;
    comfy_table::Table::new()
        .width()
        .filter(|&columns| columns > 0)
        .map_or(WIDEST, |columns| usize::from(columns).clamp(40, WIDEST))
}

/// Shows only on a terminal, and goes when dropped. It has no timer, so it costs a run nothing.
pub struct Bar(ProgressBar);

impl Bar {
    const STEPS: f64 = 1000.0;

    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").expect("the template is valid");
        let bar = Self(ProgressBar::new(Self::STEPS as u64).with_style(style));
        bar.show(0.0, "Starting the browser");
        bar
    }

    /// Unlike the bar, it stays, and shows in a log too.
    pub fn note(&self, text: &str) {
        self.0.suspend(|| note(text));
    }

    pub fn show(&self, share: f64, message: &str) {
        self.0.set_position((share * Self::STEPS) as u64);
        self.0.set_message(plain(message));
    }
}
