//! What a worker needs from an engine's library.

use tensormark_protocol::{Loaded, Task, Trajectory, Trial};
use tensormark_suite::Engine;
use tensormark_suite::tensor::HostTensor;

/// A library, as a worker module drives it. An `Err` holds the library's own words.
pub trait Adapter {
    const ENGINE: Engine;
    type Kernel: Kernel;

    /// Each library that decides speed or answers, as `name=version`, separated by commas.
    fn crates() -> String;

    /// Does all untimed set-up: builds inputs and views, and quantizes weights.
    async fn load(task: &Task) -> Result<(Self::Kernel, Loaded), String>;

    /// The kernel's inputs, with the first made anew from this task's seed.
    async fn vary(kernel: &Self::Kernel, task: &Task) -> Result<<Self::Kernel as Kernel>::Inputs, String>;

    fn train(_trial: &Trial) -> Result<Trajectory, String> {
        Err(format!("this module of {} has no optimizers", Self::ENGINE))
    }
}

/// A part of a kernel's call, to be timed alone.
pub type PartCall<'a> = Box<dyn Fn() -> Result<(), String> + 'a>;

/// One case, ready to be called any number of times.
///
/// Only ONNX Runtime ever waits; the other engines' futures are ready at once.
pub trait Kernel {
    /// A clone shares its tensors.
    type Inputs: Clone;
    type Output;

    /// Those of the case, whose answer is checked.
    fn inputs(&self) -> &Self::Inputs;

    /// The timed call: what a user of the library would write.
    async fn call_with(&self, inputs: &Self::Inputs) -> Result<Self::Output, String>;

    async fn call(&self) -> Result<Self::Output, String> {
        self.call_with(self.inputs()).await
    }

    /// Only the casts that [`Self::call`] makes for a bridged contender.
    fn casts(&self) -> Result<(), String>;

    /// The rest of a bridged contender's call, on inputs that are cast now.
    fn without_casts(&self) -> Result<PartCall<'_>, String> {
        Err("this engine has no precision bridge".into())
    }

    fn read(&self, output: Self::Output) -> Result<HostTensor, String>;
}
