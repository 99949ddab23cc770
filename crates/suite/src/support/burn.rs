//! What burn-ndarray and burn-flex lack.

use super::{pads_unevenly, weights_lack};
use crate::{Case, Contender, DType, Engine, OpKind, WeightFormat};

pub(super) fn lack(contender: &Contender, case: &Case) -> Option<String> {
    let engine = contender.engine;
    let dtypes = [contender.dtype, contender.compute, case.output_dtype(contender.dtype)];
    if let Some(reason) = dtype_lack(engine, &dtypes) {
        return Some(reason);
    }
    let uneven = case.op.conv_geometry().is_some_and(|geometry| pads_unevenly(&geometry));
    if uneven && !matches!(case.kind, OpKind::Conv1d | OpKind::Conv2d) {
        return Some(format!("{engine} has no asymmetric padding in {}", case.kind));
    }
    weights_lack(contender, case, |format| {
        !format.is_ggml() && (engine == Engine::BurnFlex || format.bits() == 8 || format == WeightFormat::Q2S)
    })
}

pub(super) fn dtype_lack(engine: Engine, dtypes: &[DType]) -> Option<String> {
    let half = dtypes.iter().find(|dtype| matches!(dtype, DType::F16 | DType::Bf16))?;
    (engine == Engine::BurnNdarray).then(|| format!("{engine} has no {half}"))
}
