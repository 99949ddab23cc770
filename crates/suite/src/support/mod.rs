//! What each engine lacks. Plain data, so that the form can tell without loading an engine.
//!
//! A form belongs here when the library has no call for it, and its users no usual way to compose it. One
//! that it accepts and then gets wrong, or crashes on, does not: that is a fault to show.

mod burn;
pub mod candle;
mod onnxruntime;
pub mod optimizer;
mod quantize;

use crate::{Case, Contender, Engine, WeightFormat};

/// Why this contender cannot run this case, if it cannot.
pub fn unsupported_reason(contender: &Contender, case: &Case) -> Option<String> {
    let of_engine = match contender.engine {
        Engine::BurnNdarray | Engine::BurnFlex => burn::unsupported_reason(contender, case),
        Engine::Candle => candle::unsupported_reason(contender, case),
        Engine::OnnxRuntime => onnxruntime::unsupported_reason(contender, case),
    };
    of_engine.or_else(|| quantize::unsupported_reason(contender, case))
}

/// Otherwise it has a memory of its own, whose peak we cannot see.
pub fn uses_our_allocator(engine: Engine) -> bool {
    match engine {
        Engine::BurnNdarray | Engine::BurnFlex | Engine::Candle => true,
        Engine::OnnxRuntime => false,
    }
}

/// A format that the engine lacks is refused for every case, so that no result bears its name.
fn unsupported_weights(
    contender: &Contender,
    case: &Case,
    has: impl Fn(WeightFormat) -> bool,
) -> Option<String> {
    let (engine, format) = (contender.engine, contender.weights?);
    if !has(format) {
        let formats = WeightFormat::ALL.iter().filter(|&&format| has(format));
        let names: Vec<_> = formats.map(|format| format.name()).collect();
        return Some(format!("{engine} has no {format} weights; it has {}", names.join(", ")));
    }
    let (block, k) = (case.weights_of(contender)?.block()?, case.inputs[0].shape().pop()?);
    (!k.is_multiple_of(block))
        .then(|| format!("{format} holds blocks of {block} along k, and k = {k} is not a multiple of that"))
}
