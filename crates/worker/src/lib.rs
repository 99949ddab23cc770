//! Inside a worker module: the message loop, the timed loop, the allocator, and what the adapters share.
//!
//! It must not know any engine's library, or the right answer.

mod adapter;
pub mod allocator;
pub mod bridge;
#[cfg(target_arch = "wasm32")]
pub mod clock;
pub mod eager;
#[cfg(target_arch = "wasm32")]
pub mod engine;
#[cfg(target_arch = "wasm32")]
mod layout;
mod module_info;
#[cfg(target_arch = "wasm32")]
pub mod port;
pub mod quantize;
pub mod versions;

pub use adapter::{Adapter, Kernel, PartCall};
pub use module_info::module_info;
