//! The candle worker.

use tensormark::engines::candle::Candle;

tensormark::engine_worker!(Candle);
