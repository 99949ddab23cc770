//! The worker that runs stability trials on both of burn's engines.

use tensormark_engine_burn::{Burn, Flex, NdArray};
use tensormark_protocol::{BURN_OPTIMIZERS, Trial};
use tensormark_suite::Engine;
use tensormark_versions::locked_versions;
use tensormark_worker::Adapter;
use tensormark_worker::port::{reply, serve};

fn main() {
    let info = tensormark_worker::module_info(
        BURN_OPTIMIZERS,
        locked_versions!("burn-optim", "burn-tensor", "burn-flex", "burn-ndarray"),
    );
    serve(&info, async |trial: Trial| {
        reply(match trial.contender.engine {
            Engine::BurnFlex => Burn::<Flex>::train(&trial),
            _ => Burn::<NdArray>::train(&trial),
        })
    });
}
