//! The saved result of one stability trial.

use serde::{Deserialize, Serialize};
use tensormark_protocol::Curves;
use tensormark_suite::{Number, Scenario};

use crate::Status;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StabilityResult {
    pub scenario: Scenario,
    /// Its kind, with what tells it from others of that kind in the suite.
    pub optimizer: String,
    pub contender: String,
    /// Ok when the trial ran, whether or not it passed.
    pub status: Status,
    pub passed: bool,
    pub final_loss: Option<Number>,
    /// The largest L2 norm of the parameters.
    pub max_param_magnitude: Option<Number>,
    /// Steps skipped for a non-finite gradient.
    pub nan_count: u64,
    /// Names the step and the limit, or says why the trial did not run.
    pub error_message: Option<String>,
    pub curves: Curves,
}

impl StabilityResult {
    /// `passed`, `failed`, or the status if the trial did not run.
    pub fn outcome(&self) -> &'static str {
        match self.status {
            Status::Ok if self.passed => "passed",
            Status::Ok => "failed",
            status => status.name(),
        }
    }

    pub fn is_failure(&self) -> bool {
        self.status.is_failure() || (self.status == Status::Ok && !self.passed)
    }
}
