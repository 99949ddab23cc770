//! The worker that runs stability trials on both of burn's engines.

use tensormark::engines::Adapter;
use tensormark::engines::burn::{Burn, Flex, NdArray};
use tensormark::stability::Trial;
use tensormark::suite::Engine;
use tensormark::worker::port::{reply, serve};
use tensormark::worker::protocol::{BURN_OPTIMIZERS, ModuleInfo};

fn main() {
    let info = ModuleInfo::of_this_build(BURN_OPTIMIZERS, env!("TENSORMARK_CRATES_BURN_OPTIMIZERS"));
    serve(&info, async |trial: Trial| {
        reply(match trial.contender.engine {
            Engine::BurnFlex => Burn::<Flex>::train(&trial),
            _ => Burn::<NdArray>::train(&trial),
        })
    });
}
