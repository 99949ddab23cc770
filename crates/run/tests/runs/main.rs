//! Whole runs on a scripted browser.

mod checks;
mod schedule;
mod simulation;
