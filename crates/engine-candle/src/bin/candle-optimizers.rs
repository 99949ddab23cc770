//! The worker that runs stability trials on candle.

use tensormark_engine_candle::Candle;
use tensormark_protocol::{CANDLE_OPTIMIZERS, Trial};
use tensormark_worker::Adapter;
use tensormark_worker::port::{reply, serve};

fn main() {
    let info = tensormark_worker::module_info(CANDLE_OPTIMIZERS, &Candle::crates());
    serve(&info, async |trial: Trial| reply(Candle::train(&trial)));
}
