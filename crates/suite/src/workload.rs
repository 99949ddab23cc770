//! A suite as one model's work, and the parts of that work which it leaves out.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::problem::require;
use crate::{Problem, Suite};

/// With more of the arithmetic missing, a total does not stand for the model.
pub const MOST_LEFT_OUT_PERCENT: f64 = 5.0;

/// A part of the model that no case stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LeftOut {
    /// An operator's name, or a few words.
    pub what: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Of the whole model's arithmetic. Default: unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub share_percent: Option<f64>,
    /// Their names in the model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<String>,
}

/// Such as `2 × Tanh (the reason): 0.4% of the arithmetic`.
impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.nodes.is_empty() {
            write!(f, "{} × ", self.nodes.len())?;
        }
        f.write_str(&self.what)?;
        if let Some(reason) = &self.reason {
            write!(f, " ({reason})")?;
        }
        write!(f, ": {}", share_text(self.share_percent))
    }
}

fn share_text(percent: Option<f64>) -> String {
    match percent {
        None => "an unknown share of the arithmetic".into(),
        Some(0.0) => "no arithmetic".into(),
        Some(..0.1) => "under 0.1% of the arithmetic".into(),
        // Upwards, so that a share over the limit never reads as the limit.
        Some(percent) => format!("{}% of the arithmetic", ((percent * 10.0 - 1e-9).ceil() / 10.0).min(100.0)),
    }
}

impl Suite {
    /// Whether the cases add up to one piece of work, such as a model's forward pass.
    pub fn is_workload(&self) -> bool {
        self.workload
            || !self.left_out.is_empty()
            || self.cases.iter().any(|case| case.count.is_some_and(|count| count > 1))
    }

    /// The share of the model's arithmetic that no case stands for. None if it is unknown.
    pub fn left_out_percent(&self) -> Option<f64> {
        self.left_out.iter().try_fold(0.0, |sum, part| Some(sum + part.share_percent?))
    }

    /// Whether a total may have a verdict.
    pub fn is_whole(&self) -> bool {
        self.left_out_percent().is_some_and(|percent| percent <= MOST_LEFT_OUT_PERCENT)
    }

    /// What the reader of a total must know, as sentences.
    pub fn caveats(&self) -> Vec<String> {
        let stand_in = "The model is quantized. Float layers of the same shapes stand in for its own, \
                        so these are not its times.";
        let left_out = (!self.left_out.is_empty()).then(|| {
            let verdict = if self.is_whole() { "" } else { ", so the total has no verdict" };
            format!(
                "The parts of the model that are left out hold {}{verdict}.",
                share_text(self.left_out_percent())
            )
        });
        left_out.into_iter().chain(self.float_stand_in.then(|| stand_in.into())).collect()
    }

    pub(crate) fn check_left_out(&self) -> Result<(), Problem> {
        for (index, part) in self.left_out.iter().enumerate() {
            let field = |key| format!("left_out[{index}].{key}");
            require!(!part.what.trim().is_empty(), field("what"), "say what is left out");
            let is_share = part.share_percent.is_none_or(|percent| (0.0..=100.0).contains(&percent));
            require!(is_share, field("share_percent"), "must be from 0 to 100, or left out if it is unknown");
        }
        Ok(())
    }
}
