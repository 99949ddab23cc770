//! The burn-ndarray worker.

use tensormark_engine_burn::{Burn, NdArray};

tensormark_worker::engine_worker!(Burn<NdArray>);
