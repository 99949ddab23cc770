//! candle, through candle-core and candle-nn.
//!
//! It must not know any other engine, or the right answer.
#![cfg(target_arch = "wasm32")]

mod attention;
mod call;
mod layout;
mod ops;
#[cfg(feature = "candle-optimizers")]
mod optimizer;
mod product;
mod quantize;
mod tensor;
mod weights;
mod window;

use candle_core::Result;
use tensormark_protocol::{Loaded, Task};
#[cfg(feature = "candle-optimizers")]
use tensormark_protocol::{Trajectory, Trial};
use tensormark_suite::Engine;
use tensormark_versions::locked_versions;
use tensormark_worker::Adapter;
use tensormark_worker::eager::{EagerKernel, Inputs, error_text, float_inputs};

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

    async fn vary(kernel: &Self::Kernel, task: &Task) -> std::result::Result<Inputs<CandleTensor>, String> {
        Ok(kernel.inputs_with_first(CandleTensor(tensor::input(task, 0).map_err(error_text)?)))
    }

    #[cfg(feature = "candle-optimizers")]
    fn train(trial: &Trial) -> std::result::Result<Trajectory, String> {
        optimizer::train(trial)
    }
}

fn load(task: &Task) -> Result<(EagerKernel<CandleTensor>, Loaded)> {
    let Task { case, contender, .. } = task;
    let mut loaded = Loaded::default();
    let input = |position| {
        let tensor = tensor::input(task, position)?;
        // As `Linear` holds it: dense, and `[out, in]`.
        let is_viewed_weight = case.is_linear_weight(position) && !case.inputs[position].view.is_empty();
        if is_viewed_weight { tensor.force_contiguous() } else { Ok(tensor) }
    };
    let operation = match case.weights_of(contender) {
        Some(format) => weights::matmul(task, &input(1)?, format, &mut loaded)?,
        None => ops::operation(task, &mut loaded)?,
    };
    let mut inputs = Vec::new();
    for position in float_inputs(task) {
        inputs.push(CandleTensor(input(position)?));
        loaded.count_input(task, case.held_len(position));
    }
    Ok((EagerKernel::new(task, inputs, operation, CandleTensor::from_values)?, loaded))
}
