//! Whole runs on a scripted browser.

mod schedule;
mod simulation;
