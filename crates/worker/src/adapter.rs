//! One adapter per library. No other code names burn, candle or ONNX Runtime.

use crate::stability::{Trajectory, Trial};
use crate::suite::Engine;
use crate::tensor::HostTensor;
use crate::worker::protocol::{Loaded, Task};

pub mod bridge;
pub mod eager;
pub mod quantize;
pub mod support;

#[cfg(all(feature = "burn", target_arch = "wasm32"))]
pub mod burn;
#[cfg(all(feature = "candle", target_arch = "wasm32"))]
pub mod candle;
#[cfg(any(feature = "onnxruntime", feature = "import"))]
pub mod onnxruntime;

/// A library, as a worker module drives it. An `Err` holds the library's own words.
pub trait Adapter {
    const ENGINE: Engine;
    type Kernel: Kernel;

    /// Each library that decides speed or answers, as `name=version`, separated by commas.
    fn crates() -> String;

    /// Does all untimed set-up: builds inputs and views, and quantizes weights.
    async fn load(task: &Task) -> Result<(Self::Kernel, Loaded), String>;

    fn train(_trial: &Trial) -> Result<Trajectory, String> {
        Err(format!("this module of {} has no optimizers", Self::ENGINE))
    }
}

/// One case, ready to be called any number of times.
///
/// Only ONNX Runtime ever waits; the other engines' futures are ready at once.
pub trait Kernel {
    type Output;

    /// The timed call: what a user of the library would write.
    async fn call(&self) -> Result<Self::Output, String>;

    /// Only the casts that [`Self::call`] makes for a bridged contender.
    fn casts(&self) -> Result<(), String>;

    fn read(&self, output: Self::Output) -> Result<HostTensor, String>;
}
