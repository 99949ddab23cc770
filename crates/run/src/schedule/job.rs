//! What the schedule asks a worker to do in one go.

use tensormark_protocol::Batch;

/// Batches of one case, on one compiled copy of its contenders, with no message between them.
#[derive(Clone, Debug)]
pub struct Job {
    pub copy: usize,
    pub case: usize,
    /// Load the inputs anew first, which gives them another place in memory.
    pub reload: bool,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub contender: usize,
    pub batch: Batch,
    /// What one call should take, for telling a hang.
    pub call_ns: f64,
}

impl Step {
    pub fn all_calls(&self) -> u32 {
        self.batch.lead_in + self.batch.calls
    }
}

#[derive(Clone, Debug)]
pub struct JobTimes {
    /// When the first batch was sent, by the host's clock.
    pub began_s: f64,
    /// Of the inputs, if they were loaded.
    pub load_ns: Option<f64>,
    /// One per step.
    pub batches_ns: Vec<f64>,
}
