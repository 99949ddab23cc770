//! What each engine lacks. Plain data, so that the form can tell without loading an engine.

use crate::suite::{Case, Contender, DType, Engine, OpKind};

/// Why this contender cannot run this case, if it cannot.
pub fn lack(contender: &Contender, case: &Case) -> Option<String> {
    let half =
        [contender.dtype, contender.compute].into_iter().find(|dtype| dtype.bytes() < DType::F32.bytes());
    match (contender.engine, case.kind) {
        (Engine::BurnNdarray, _) => half.map(|dtype| format!("burn-ndarray has no {dtype}")),
        (Engine::Candle, OpKind::Conv3d | OpKind::ConvTranspose3d) => {
            Some(format!("candle has no {}", case.kind))
        }
        _ => None,
    }
}
