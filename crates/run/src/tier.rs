//! Keeping code that the browser did not optimize out of the samples.
//!
//! A debugger holds WebAssembly in the first compiler tier, which slows each engine by a factor of its own.

use serde::{Deserialize, Serialize};
use tensormark_report::{Report, WarningKind};

use crate::{Host, Pause};

const REMEDY: &str = "the browser is not optimizing WebAssembly, so its times would mislead. Close its \
    developer tools or detach its debugger; for a browser that never optimizes, pass --allow-unoptimized";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Tier {
    Optimized,
    /// Optimized now, but not all along.
    Recovered,
    Unoptimized,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfUnoptimized {
    #[default]
    Pause,
    /// For a browser that nobody is sitting at.
    Stop,
    /// The user asked for it, and the report says so.
    Measure,
}

/// An error says why the run cannot go on.
#[derive(Default)]
pub(super) struct TierWatch {
    /// The last answer, until it has been acted on.
    latest: Option<Tier>,
    is_waived: bool,
}

impl TierWatch {
    /// Before timing: whether to wait and ask again.
    pub async fn pause(&mut self, host: &impl Host, report: &mut Report) -> Result<Option<Pause>, String> {
        if self.is_waived {
            return Ok(None);
        }
        let tier = match self.latest {
            Some(tier) => tier,
            None => host.tier().await.map_err(|error| error.to_string())?,
        };
        self.latest = (tier != Tier::Unoptimized).then_some(tier);
        match (tier, host.if_unoptimized()) {
            (Tier::Optimized | Tier::Recovered, _) => Ok(None),
            (_, IfUnoptimized::Pause) => Ok(Some(Pause::Unoptimized)),
            (_, IfUnoptimized::Stop) => Err(REMEDY.into()),
            (_, IfUnoptimized::Measure) => {
                self.is_waived = true;
                report.warn(WarningKind::Unoptimized);
                Ok(None)
            }
        }
    }

    /// After timing: whether what was timed may count.
    pub async fn has_held(&mut self, host: &impl Host) -> Result<bool, String> {
        if !self.is_waived {
            self.latest = Some(host.tier().await.map_err(|error| error.to_string())?);
        }
        Ok(self.is_waived || self.latest == Some(Tier::Optimized))
    }
}
