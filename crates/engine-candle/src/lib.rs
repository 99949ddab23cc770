//! candle, through candle-core and candle-nn.

mod attention;
mod ops;
mod optimizer;
mod quantize;
mod tensor;
mod weights;

use candle_core::{Result, Tensor};

use super::Adapter;
use super::eager::{EagerKernel, words};
use crate::stability::{Trajectory, Trial};
use crate::suite::Engine;
use crate::worker::protocol::{Loaded, Task};

pub struct Candle;

impl Adapter for Candle {
    const ENGINE: Engine = Engine::Candle;
    type Kernel = EagerKernel<Tensor>;

    fn crates() -> String {
        env!("TENSORMARK_CRATES_CANDLE").into()
    }

    async fn load(task: &Task) -> std::result::Result<(Self::Kernel, Loaded), String> {
        load(task).map_err(words)
    }

    fn train(trial: &Trial) -> std::result::Result<Trajectory, String> {
        optimizer::train(trial)
    }
}

fn load(task: &Task) -> Result<(EagerKernel<Tensor>, Loaded)> {
    let Task { case, contender, .. } = task;
    let mut loaded = Loaded::default();
    let input = |position| tensor::input(task, position);
    let (inputs, operation) = match case.weights_of(contender) {
        Some(format) => (vec![input(0)?], weights::matmul(&input(1)?, format, &mut loaded)?),
        None => {
            let inputs = (0..case.inputs.len()).map(input).collect::<Result<_>>()?;
            (inputs, ops::operation(task, &mut loaded)?)
        }
    };
    for input in &case.inputs[..inputs.len()] {
        loaded.count_input(task, input.stored_len());
    }
    Ok((EagerKernel::new(task, inputs, operation, tensor::from_values)?, loaded))
}
