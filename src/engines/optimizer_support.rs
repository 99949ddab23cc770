//! Which optimizers each library lacks. Plain data, like [`super::support`].

use crate::suite::{Contender, DType, Engine, OptimizerKind, OptimizerSpec};

/// Why this contender cannot run this optimizer, if it cannot.
pub fn lack(contender: &Contender, optimizer: &OptimizerSpec) -> Option<String> {
    match contender.engine {
        Engine::BurnFlex => None,
        Engine::BurnNdarray => ([contender.dtype, contender.compute].into_iter())
            .find(|dtype| matches!(dtype, DType::F16 | DType::Bf16))
            .map(|dtype| format!("burn-ndarray has no {dtype}")),
        Engine::Candle => candle_lack(optimizer).map(|what| format!("candle-nn has no {what}")),
        Engine::OnnxRuntime => Some("onnxruntime has no optimizers".into()),
    }
}

fn candle_lack(optimizer: &OptimizerSpec) -> Option<&'static str> {
    let settings = optimizer.hyperparameters();
    match optimizer.kind {
        OptimizerKind::RmsProp => Some("rmsprop"),
        OptimizerKind::Sgd if settings.momentum > 0.0 => Some("momentum for sgd"),
        OptimizerKind::Sgd if settings.weight_decay > 0.0 => Some("weight_decay for sgd"),
        OptimizerKind::Adam if settings.weight_decay > 0.0 => Some("weight_decay for adam, only adamw's"),
        _ => settings.amsgrad.then_some("amsgrad"),
    }
}
