//! Which optimizers each library lacks.

use super::burn::unsupported_dtype;
use crate::{Contender, Engine, OptimizerKind, OptimizerSpec};

/// Why this contender cannot run this optimizer, if it cannot.
pub fn unsupported_reason(contender: &Contender, optimizer: &OptimizerSpec) -> Option<String> {
    if let Some(format) = contender.weights {
        return Some(format!("an optimizer trains float parameters, so nothing here would run in {format}"));
    }
    match contender.engine {
        _ if contender.module.is_some() => {
            Some("a build of your own holds the engine's kernels, but not its optimizers".into())
        }
        Engine::BurnNdarray | Engine::BurnFlex => {
            unsupported_dtype(contender.engine, &[contender.dtype, contender.compute])
        }
        Engine::Candle => missing_from_candle(optimizer).map(|what| format!("candle-nn has no {what}")),
        Engine::OnnxRuntime => Some("onnxruntime has no optimizers".into()),
    }
}

fn missing_from_candle(optimizer: &OptimizerSpec) -> Option<&'static str> {
    let settings = optimizer.hyperparameters();
    match optimizer.kind {
        OptimizerKind::RmsProp => Some("rmsprop"),
        OptimizerKind::Sgd if settings.momentum > 0.0 => Some("momentum for sgd"),
        OptimizerKind::Sgd if settings.weight_decay > 0.0 => Some("weight_decay for sgd"),
        OptimizerKind::Adam if settings.weight_decay > 0.0 => Some("weight_decay for adam, only adamw's"),
        _ => settings.amsgrad.then_some("amsgrad"),
    }
}
