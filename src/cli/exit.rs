//! How the program ends.

use super::gate::Ruling;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    CouldNotRun = 3,
}

impl Exit {
    pub fn of_error(error: &anyhow::Error) -> Self {
        if error.is::<UsageError>() { Self::BadInput } else { Self::CouldNotRun }
    }

    pub fn of_ruling(ruling: &Ruling) -> Self {
        match ruling {
            Ruling::Passed => Self::Passed,
            Ruling::Failed(_) => Self::Failed,
            Ruling::Unproven(_) => Self::CouldNotRun,
        }
    }

    /// Work that was cut short has neither passed nor failed.
    pub fn of_work(complete: bool, passed: bool) -> Self {
        match (complete, passed) {
            (false, _) => Self::CouldNotRun,
            (true, false) => Self::Failed,
            (true, true) => Self::Passed,
        }
    }
}

/// An error that the user mends by changing an argument or a file.
#[derive(Debug)]
pub struct UsageError(pub String);

impl std::fmt::Display for UsageError {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

macro_rules! usage_error {
    ($($message:tt)+) => {
        anyhow::Error::new($crate::cli::exit::UsageError(format!($($message)+)))
    };
}

pub(super) use usage_error;
