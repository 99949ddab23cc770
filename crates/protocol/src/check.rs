//! What the checker is asked, and what it finds.

use serde::{Deserialize, Serialize};
use tensormark_suite::tensor::HostTensor;
use tensormark_suite::{Case, Contender, Number};

/// Every contender's answer to one case, so that they share one reference.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRequest {
    pub case: Case,
    pub seed: u64,
    pub outputs: Vec<Output>,
    pub keep_outputs: bool,
    pub measure_accuracy: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    pub contender: Contender,
    pub tensor: HostTensor,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckReply {
    /// With `keep_outputs`: the f64 result of the unrounded inputs.
    pub reference: Option<Vec<Number>>,
    /// One per output, in order.
    pub results: Vec<CheckResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CheckResult {
    /// Set when the answer is wrong: what is wrong, with the worst element and both values.
    pub fault: Option<String>,
    /// Set when the check could not have failed: why, and what would make the case checkable.
    pub unchecked: Option<String>,
    /// What a reader should know even of a right answer, such as that it does not fit the dtype.
    pub notes: Vec<String>,
    pub checked_elements: u64,
    pub worst_element: Option<WorstElement>,
    pub accuracy: Option<Accuracy>,
    pub tensor_stats: TensorStats,
    /// With `keep_outputs`.
    pub output: Option<Vec<Number>>,
}

/// The element that used the most of its tolerance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorstElement {
    pub index: Vec<usize>,
    pub expected: Number,
    pub actual: Number,
    pub tolerance: Number,
}

/// Against the f64 result of the unrounded, unquantized inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    pub mse: Number,
    pub psnr_db: Number,
    pub snr_db: Number,
    pub cosine_similarity: Number,
    pub max_abs_error: Number,
}

/// Of a whole output. The three floats cover its finite elements, and are always finite.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TensorStats {
    pub elements: u64,
    pub non_finite: u64,
    pub rms: f64,
    pub abs_max: f64,
    pub mean: f64,
}
