//! candle-nn's optimizers, with every hyperparameter given.

use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, SGD};
use tensormark_protocol::{Trajectory, Trial};
use tensormark_stability::{Learner, drive};
use tensormark_suite::support::optimizer::unsupported_reason;
use tensormark_suite::{Contender, Hyperparameters, OptimizerKind};
use tensormark_worker::eager::{EngineTensor, error_text};

use crate::tensor::{CandleTensor, candle_dtype};

pub(super) fn train(trial: &Trial) -> Result<Trajectory, String> {
    if let Some(reason) = unsupported_reason(&trial.contender, &trial.optimizer) {
        return Err(reason);
    }
    let Hyperparameters { lr, betas: [beta1, beta2], eps, weight_decay, .. } =
        trial.optimizer.hyperparameters();
    match trial.optimizer.kind {
        OptimizerKind::Sgd => run::<SGD>(lr, trial),
        // Adam is AdamW without decay.
        _ => run::<AdamW>(ParamsAdamW { lr, beta1, beta2, eps, weight_decay }, trial),
    }
}

fn run<O: Optimizer>(config: O::Config, trial: &Trial) -> Result<Trajectory, String> {
    drive(trial, |first| Training::<O>::new(config, first, &trial.contender).map_err(error_text))
}

struct Training<'a, O> {
    optimizer: O,
    /// In the compute dtype, holding only values of the stored one.
    parameters: Var,
    contender: &'a Contender,
}

impl<'a, O: Optimizer> Training<'a, O> {
    fn new(config: O::Config, first: &[f64], contender: &'a Contender) -> candle_core::Result<Self> {
        let parameters =
            Var::from_tensor(&Tensor::new(first, &Device::Cpu)?.to_dtype(candle_dtype(contender.compute))?)?;
        Ok(Self { optimizer: O::from_slice(&[&parameters], config)?, parameters, contender })
    }

    fn update(&mut self, gradient: &[f64]) -> candle_core::Result<()> {
        let [dtype, compute] = [self.contender.dtype, self.contender.compute].map(candle_dtype);
        let mut gradients = GradStore::default();
        gradients.insert(&self.parameters, Tensor::new(gradient, &Device::Cpu)?.to_dtype(compute)?);
        self.optimizer.step(&gradients)?;
        if self.contender.is_bridged() {
            self.parameters.set(&self.parameters.as_detached_tensor().to_dtype(dtype)?.to_dtype(compute)?)?;
        }
        Ok(())
    }
}

impl<O: Optimizer> Learner for Training<'_, O> {
    fn parameters(&self) -> Result<Vec<f64>, String> {
        Ok(CandleTensor(self.parameters.as_detached_tensor().clone())
            .into_host()
            .map_err(error_text)?
            .values()
            .collect())
    }

    fn step(&mut self, gradient: &[f64]) -> Result<(), String> {
        self.update(gradient).map_err(error_text)
    }
}
