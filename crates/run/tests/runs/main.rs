//! Whole runs on a scripted browser.

mod checks;
mod effort;
mod mishaps;
mod schedule;
mod simulation;
mod time_limit;
mod warm_up;
