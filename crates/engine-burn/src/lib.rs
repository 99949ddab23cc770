//! burn, through burn-tensor. Its engines differ only in the device that tensors are made on.
//!
//! It must not know any other engine, or the right answer.
#![cfg(target_arch = "wasm32")]

mod conv;
mod ops;
#[cfg(feature = "burn-optimizers")]
mod optimizer;
mod quantize;
mod tensor;
mod weights;

use std::marker::PhantomData;

use burn_tensor::Device;
#[cfg(feature = "burn-optimizers")]
use tensormark_protocol::Trajectory;
#[cfg(feature = "burn-optimizers")]
use tensormark_protocol::Trial;
use tensormark_protocol::{Loaded, Task};
use tensormark_suite::{Case, Engine, Op, View};
use tensormark_versions::locked_versions;
use tensormark_worker::Adapter;
use tensormark_worker::eager::{EagerKernel, Inputs, float_inputs};

use self::tensor::AnyTensor;

pub trait Backend {
    const ENGINE: Engine;
    const CRATES: &str;

    fn device() -> Device;
}

#[cfg(feature = "burn-flex")]
pub struct Flex;

#[cfg(feature = "burn-flex")]
impl Backend for Flex {
    const ENGINE: Engine = Engine::BurnFlex;
    const CRATES: &str = locked_versions!("burn-flex", "burn-tensor", "gemm", "macerator");

    fn device() -> Device {
        Device::flex()
    }
}

#[cfg(feature = "burn-ndarray")]
pub struct NdArray;

#[cfg(feature = "burn-ndarray")]
impl Backend for NdArray {
    const ENGINE: Engine = Engine::BurnNdarray;
    const CRATES: &str =
        locked_versions!("burn-ndarray", "burn-tensor", "ndarray", "matrixmultiply", "macerator");

    #[allow(deprecated, reason = "whether to leave this engine is a question that we answer")]
    fn device() -> Device {
        Device::ndarray()
    }
}

pub struct Burn<B>(PhantomData<B>);

impl<B: Backend> Adapter for Burn<B> {
    const ENGINE: Engine = B::ENGINE;
    type Kernel = EagerKernel<AnyTensor>;

    fn crates() -> String {
        B::CRATES.into()
    }

    async fn load(task: &Task) -> Result<(Self::Kernel, Loaded), String> {
        let (case, device) = (&task.case, B::device());
        let mut loaded = Loaded::default();
        let input = |position| {
            let tensor = tensor::input(task, position, rank_of(case, position), &device);
            if case.is_linear_weight(position) {
                tensor::dense_transpose(tensor, &device)
            } else {
                Ok(tensor)
            }
        };
        let operation = match case.weights_of(&task.contender) {
            Some(format) => weights::matmul(task, input(1)?, format, &mut loaded)?,
            None => ops::operation(task, &device, &mut loaded)?,
        };
        let mut inputs = Vec::new();
        for position in float_inputs(task) {
            inputs.push(input(position)?);
            let (input, name) = (&case.inputs[position], case.kind.signature().inputs[position]);
            let only_transposed = input.view.iter().all(|step| matches!(step, View::Transpose(..)));
            let mut held = case.held_len(position);
            if B::ENGINE == Engine::BurnNdarray && !only_transposed {
                held = input.shape().iter().product();
                loaded.notes.push(format!(
                    "burn-ndarray copies when it narrows or broadcasts, so {name} was copied before timing"
                ));
            }
            loaded.count_input(task, held);
        }
        let kept_axis = match case.op {
            Op::Sum { axis } | Op::Mean { axis } => Some(axis),
            _ => None,
        };
        let tensor = |values, shape: &[usize]| Ok(tensor::from_values(values, shape, &device));
        Ok((EagerKernel::new(task, inputs, operation, tensor)?.keeping_axis(kept_axis), loaded))
    }

    async fn vary(kernel: &Self::Kernel, task: &Task) -> Result<Inputs<AnyTensor>, String> {
        Ok(kernel.inputs_with_first(tensor::input(task, 0, rank_of(&task.case, 0), &B::device())))
    }

    #[cfg(feature = "burn-optimizers")]
    fn train(trial: &Trial) -> Result<Trajectory, String> {
        optimizer::train(trial, &B::device())
    }
}

/// burn broadcasts only between tensors of one rank.
fn rank_of(case: &Case, position: usize) -> usize {
    match case.op {
        Op::Matmul | Op::Add | Op::Mul | Op::RmsNorm { .. } => case.output_shape.len(),
        _ => case.inputs[position].shape().len(),
    }
}
