//! What burn-ndarray and burn-flex lack.

use super::unsupported_weights;
use crate::{Case, Contender, DType, Engine, WeightFormat};

pub(super) fn unsupported_reason(contender: &Contender, case: &Case) -> Option<String> {
    let engine = contender.engine;
    let dtypes = [contender.dtype, contender.compute, case.output_dtype(contender.dtype)];
    if let Some(reason) = unsupported_dtype(engine, &dtypes) {
        return Some(reason);
    }
    unsupported_weights(contender, case, |format| {
        !format.is_ggml() && (engine == Engine::BurnFlex || format.bits() == 8 || format == WeightFormat::Q2S)
    })
}

pub(super) fn unsupported_dtype(engine: Engine, dtypes: &[DType]) -> Option<String> {
    let half = dtypes.iter().find(|dtype| matches!(dtype, DType::F16 | DType::Bf16))?;
    (engine == Engine::BurnNdarray).then(|| format!("{engine} has no {half}"))
}
