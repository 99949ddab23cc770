//! The burn-flex worker.

use tensormark::engines::burn::{Burn, Flex};

tensormark::engine_worker!(Burn<Flex>);
