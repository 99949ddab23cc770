//! The burn-ndarray worker.

use tensormark::engines::burn::{Burn, NdArray};

tensormark::engine_worker!(Burn<NdArray>);
