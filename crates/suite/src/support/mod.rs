//! What each engine lacks. Plain data, so that the form can tell without loading an engine.
//!
//! A form belongs here when the library cannot express it, or refuses it on purpose. One that it
//! accepts and then gets wrong, or crashes on, does not: that is a fault to show.

mod burn;
pub mod candle;
mod onnxruntime;
pub mod optimizer;
mod quantize;

use crate::{Case, Contender, ConvGeometry, Engine, WeightFormat};

/// Why this contender cannot run this case, if it cannot.
pub fn lack(contender: &Contender, case: &Case) -> Option<String> {
    let of_engine = match contender.engine {
        Engine::BurnNdarray | Engine::BurnFlex => burn::lack(contender, case),
        Engine::Candle => candle::lack(contender, case),
        Engine::OnnxRuntime => onnxruntime::lack(contender, case),
    };
    of_engine.or_else(|| quantize::lack(contender, case))
}

/// Otherwise it has a memory of its own, whose peak we cannot see.
pub fn uses_our_allocator(engine: Engine) -> bool {
    match engine {
        Engine::BurnNdarray | Engine::BurnFlex | Engine::Candle => true,
        Engine::OnnxRuntime => false,
    }
}

fn pads_unevenly(geometry: &ConvGeometry) -> bool {
    geometry.axes.iter().any(|axis| axis.padding.0 != axis.padding.1)
}

fn weights_lack(contender: &Contender, case: &Case, has: impl Fn(WeightFormat) -> bool) -> Option<String> {
    let (engine, format) = (contender.engine, case.weights_of(contender)?);
    if !has(format) {
        let formats = WeightFormat::ALL.iter().filter(|&&format| has(format));
        let names: Vec<_> = formats.map(|format| format.name()).collect();
        return Some(format!("{engine} has no {format} weights; it has {}", names.join(", ")));
    }
    let (k, block) = (case.inputs[1].shape()[0], format.block()?);
    (!k.is_multiple_of(block))
        .then(|| format!("{format} holds blocks of {block} along k, and k = {k} is not a multiple of that"))
}
