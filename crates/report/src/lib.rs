//! What a run saves, and all that follows from its samples: intervals, verdicts, winners and totals.
//!
//! The saved types are a promise: a report must open in every later release. This crate must not know
//! how a run is scheduled, or how results are laid out.

pub mod bundle;
mod changes;
pub mod comparison;
mod consistency;
mod evidence;
mod format;
mod live;
mod merging;
mod migrate;
pub mod numbers;
mod parse;
mod stability;
mod standing;
pub mod stats;
mod totals;
mod view;
mod warning;

pub use changes::Changes;
pub use comparison::ReplicatedComparison;
pub use format::{
    CaseReport, ContenderResult, Environment, FORMAT, METHOD, ModuleReport, Report, Status, Total,
};
pub use live::{LiveReport, RunState};
pub use merging::Merging;
pub use stability::StabilityResult;
pub use standing::Standing;
pub use view::{ReportView, Row};
pub use warning::{TOO_LITTLE_TIME, Warning, WarningKind};
