//! Whole runs on a scripted browser.

mod checks;
mod mishaps;
mod schedule;
mod simulation;
