//! The worker that runs stability trials on candle.

use tensormark::engines::Adapter;
use tensormark::engines::candle::Candle;
use tensormark::stability::Trial;
use tensormark::worker::port::{reply, serve};
use tensormark::worker::protocol::{CANDLE_OPTIMIZERS, ModuleInfo};

fn main() {
    let info = ModuleInfo::of_this_build(CANDLE_OPTIMIZERS, &Candle::crates());
    serve(&info, async |trial: Trial| reply(Candle::train(&trial)));
}
