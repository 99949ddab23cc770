//! BenchmarkConfig: how long to measure, and what else to record.

use serde::{Deserialize, Serialize};

use crate::problem::require;
use crate::{CaseSpec, Dim, Dims, InputSpec, OpKind, Problem, QuantConfig, limits};

const DEFAULT_TEST_SIZES: [u64; 4] = [1_024, 10_000, 100_000, 1_000_000];
/// Generated `quantize` cases are uniform on [-3, 3).
const TEST_DATA_SCALE: f64 = 3.0;

/// How long to measure, and what else to record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "files", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct BenchmarkConfig {
    /// The least timed calls per contender and case, over the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub iterations: Option<u64>,
    /// The least untimed calls in each compiled copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warmup_iterations: Option<u64>,
    /// Adds one `quantize` case per size and config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_sizes: Option<Vec<u64>>,
    /// Adds one `quantize` case per size and config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantization_configs: Option<Vec<QuantConfig>>,
    /// Record the peak bytes of one call, in an untimed pass.
    pub enable_memory_profiling: bool,
    /// Record the accuracy figures. The right-or-wrong check is never off.
    pub enable_accuracy_testing: bool,
    /// One contender's budget for one case, in seconds.
    pub benchmark_timeout_s: f64,
    /// The whole run ends within this many seconds. Every case gets a time first, and open cases get the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_limit_s: Option<f64>,
    /// False runs only the contenders on the baseline's engine.
    pub enable_framework_comparison: bool,
}

impl Default for BenchmarkConfig {
    fn default() -> Self {
        Self {
            iterations: None,
            warmup_iterations: None,
            test_sizes: None,
            quantization_configs: None,
            enable_memory_profiling: true,
            enable_accuracy_testing: true,
            benchmark_timeout_s: 30.0,
            time_limit_s: None,
            enable_framework_comparison: true,
        }
    }
}

impl BenchmarkConfig {
    pub(super) fn filled(&self) -> Self {
        let mut filled = self.clone();
        if self.test_sizes.is_some() || self.quantization_configs.is_some() {
            filled.test_sizes.get_or_insert_with(|| DEFAULT_TEST_SIZES.to_vec());
            filled.quantization_configs.get_or_insert_with(|| vec![QuantConfig::default()]);
        }
        filled
    }

    pub(super) fn validate(&self) -> Result<(), Problem> {
        let (most, longest) = (limits::ITERATIONS, limits::TIMEOUT_S);
        for (field, calls) in [("iterations", self.iterations), ("warmup_iterations", self.warmup_iterations)]
        {
            require!(calls.unwrap_or(0) <= most, field, "the limit is {most} calls");
        }
        for (field, seconds) in
            [("benchmark_timeout_s", Some(self.benchmark_timeout_s)), ("time_limit_s", self.time_limit_s)]
        {
            let is_valid = seconds.is_none_or(|seconds| seconds > 0.0 && seconds <= longest);
            require!(is_valid, field, "must be above 0 and at most {longest}");
        }
        Ok(())
    }

    /// The cases of `test_sizes` × `quantization_configs`, each with the field of its size.
    pub(super) fn quantize_cases(&self) -> Result<Vec<(String, CaseSpec)>, Problem> {
        let Self { test_sizes: Some(sizes), quantization_configs: Some(configs), .. } = self.filled() else {
            return Ok(Vec::new());
        };
        require!(!sizes.is_empty(), "test_sizes", "give at least one size, or leave the key out");
        require!(
            !configs.is_empty(),
            "quantization_configs",
            "give at least one config, or leave the key out"
        );
        let (count, most) = (sizes.len() as u64 * configs.len() as u64, limits::CASES as u64);
        require!(
            count <= most,
            "test_sizes",
            "sizes × configs makes {count} cases, over the limit of {most}"
        );
        for (index, config) in configs.iter().enumerate() {
            let checked = config.validate().and_then(|()| config.fits_rank(2));
            checked.map_err(|problem| problem.within(format!("quantization_configs[{index}]")))?;
        }
        let mut cases = Vec::new();
        for (index, &size) in sizes.iter().enumerate() {
            let (field, most) = (format!("test_sizes[{index}]"), limits::ELEMENTS);
            require!((1..=most).contains(&size), field, "must be from 1 to the limit of {most}");
            cases.extend(configs.iter().map(|config| (field.clone(), quantize_case(size, config))));
        }
        Ok(cases)
    }
}

/// A scheme with channels gets the matrix that is nearest to square.
fn quantize_case(size: u64, config: &QuantConfig) -> CaseSpec {
    let shape = match config.channel_axis() {
        None => vec![size],
        Some(_) => {
            let rows = (1..=size.isqrt()).rfind(|&rows| size.is_multiple_of(rows)).unwrap_or(1);
            vec![rows, size / rows]
        }
    };
    let shape = Dims(shape.into_iter().map(Dim::Size).collect());
    CaseSpec {
        op: OpKind::Quantize,
        inputs: vec![InputSpec { scale: Some(TEST_DATA_SCALE), ..shape.into() }],
        config: Some(config.clone()),
        ..CaseSpec::default()
    }
}
