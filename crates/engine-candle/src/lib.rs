//! candle, through candle-core and candle-nn.
//!
//! It must not know any other engine, or the right answer.
#![cfg(target_arch = "wasm32")]

mod attention;
mod ops;
#[cfg(feature = "candle-optimizers")]
mod optimizer;
mod quantize;
mod tensor;
mod weights;

use candle_core::Result;
use tensormark_protocol::{Loaded, Task};
#[cfg(feature = "candle-optimizers")]
use tensormark_protocol::{Trajectory, Trial};
use tensormark_suite::Engine;
use tensormark_versions::locked_versions;
use tensormark_worker::Adapter;
use tensormark_worker::eager::{EagerKernel, error_text};

use crate::tensor::CandleTensor;

pub struct Candle;

impl Adapter for Candle {
    const ENGINE: Engine = Engine::Candle;
    type Kernel = EagerKernel<CandleTensor>;

    fn crates() -> String {
        locked_versions!("candle-core", "candle-nn", "gemm").into()
    }

    async fn load(task: &Task) -> std::result::Result<(Self::Kernel, Loaded), String> {
        load(task).map_err(error_text)
    }

    #[cfg(feature = "candle-optimizers")]
    fn train(trial: &Trial) -> std::result::Result<Trajectory, String> {
        optimizer::train(trial)
    }
}

fn load(task: &Task) -> Result<(EagerKernel<CandleTensor>, Loaded)> {
    let Task { case, contender, .. } = task;
    let mut loaded = Loaded::default();
    let input = |position| tensor::input(task, position).map(CandleTensor);
    let (inputs, operation) = match case.weights_of(contender) {
        Some(format) => (vec![input(0)?], weights::matmul(&input(1)?.0, format, &mut loaded)?),
        None => {
            let inputs = (0..case.inputs.len()).map(input).collect::<Result<_>>()?;
            (inputs, ops::operation(task, &mut loaded)?)
        }
    };
    for input in &case.inputs[..inputs.len()] {
        loaded.count_input(task, input.stored_len());
    }
    Ok((EagerKernel::new(task, inputs, operation, CandleTensor::from_values)?, loaded))
}
