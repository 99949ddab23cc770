//! The candle worker.

use tensormark_engine_candle::Candle;

tensormark_worker::engine_worker!(Candle);
