//! The burn-flex worker.

use tensormark_engine_burn::{Burn, Flex};

tensormark_worker::engine_worker!(Burn<Flex>);
