//! Inside a worker module: the messages, the timed loop and the allocator.

pub mod allocator;
#[cfg(all(feature = "importer", target_arch = "wasm32"))]
pub mod blob_reader;
#[cfg(all(feature = "checker", target_arch = "wasm32"))]
pub mod ceilings;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub mod clock;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub mod engine;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
mod layout;
#[cfg(feature = "host")]
pub mod module_file;
#[cfg(all(feature = "web", target_arch = "wasm32"))]
pub mod port;
pub mod protocol;
