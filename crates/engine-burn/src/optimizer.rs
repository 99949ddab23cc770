//! burn-optim's optimizers, with every hyperparameter given.

use burn_optim::decay::WeightDecayConfig;
use burn_optim::momentum::MomentumConfig;
use burn_optim::{AdamConfig, AdamWConfig, Optimizer, RmsPropConfig, SgdConfig};
use burn_tensor::{Device, Tensor};
use tensormark_protocol::{Trajectory, Trial};
use tensormark_stability::{Learner, drive};
use tensormark_suite::{Hyperparameters, OptimizerKind};
use tensormark_worker::eager::{EngineTensor, Values};

use crate::tensor::{Ranked, burn_dtype, from_values};

pub(super) fn train(trial: &Trial, device: &Device) -> Result<Trajectory, String> {
    let Hyperparameters {
        momentum,
        dampening,
        nesterov,
        betas,
        alpha,
        eps,
        weight_decay,
        amsgrad,
        centered,
        ..
    } = trial.optimizer.hyperparameters();
    // burn-optim takes these as f32, whatever the dtype of the parameters.
    let [beta_1, beta_2, alpha, eps, penalty] =
        [betas[0], betas[1], alpha, eps, weight_decay].map(|value| value as f32);
    let decay = (penalty > 0.0).then_some(WeightDecayConfig { penalty });
    match trial.optimizer.kind {
        OptimizerKind::Sgd => {
            let momentum = (momentum > 0.0).then_some(MomentumConfig { momentum, dampening, nesterov });
            run(SgdConfig::new().with_momentum(momentum).with_weight_decay(decay).build(), trial, device)
        }
        OptimizerKind::Adam => {
            let config = AdamConfig::new().with_beta_1(beta_1).with_beta_2(beta_2).with_epsilon(eps);
            run(config.with_amsgrad(amsgrad).with_weight_decay(decay).build(), trial, device)
        }
        OptimizerKind::AdamW => {
            let config = AdamWConfig::new().with_beta_1(beta_1).with_beta_2(beta_2).with_epsilon(eps);
            run(config.with_amsgrad(amsgrad).with_weight_decay(penalty).build(), trial, device)
        }
        OptimizerKind::RmsProp => {
            let config =
                RmsPropConfig::new().with_alpha(alpha).with_epsilon(eps).with_momentum(momentum as f32);
            run(config.with_centered(centered).with_weight_decay(decay).build(), trial, device)
        }
    }
}

fn run(optimizer: impl Optimizer, trial: &Trial, device: &Device) -> Result<Trajectory, String> {
    drive(trial, |first| {
        Ok(Training { optimizer, state: None, parameters: stored(first, trial, device), trial })
    })
}

fn stored(values: &[f64], trial: &Trial, device: &Device) -> Tensor<1> {
    let exact: Tensor<1> = from_values(Values::F64(values.to_vec()), &[values.len()], device).ranked();
    exact.cast(burn_dtype(trial.contender.dtype))
}

struct Training<'a, O: Optimizer> {
    optimizer: O,
    state: Option<O::State<1>>,
    parameters: Tensor<1>,
    trial: &'a Trial,
}

impl<O: Optimizer> Learner for Training<'_, O> {
    fn parameters(&self) -> Result<Vec<f64>, String> {
        Ok(self.parameters.clone().erase().into_host()?.values().collect())
    }

    fn step(&mut self, gradient: &[f64]) -> Result<(), String> {
        let Trial { optimizer, contender, .. } = self.trial;
        let gradient = stored(gradient, self.trial, &self.parameters.device());
        let [parameters, gradient] =
            [self.parameters.clone(), gradient].map(|it| it.cast(burn_dtype(contender.compute)));
        let lr = optimizer.hyperparameters().lr;
        let (moved, state) = self.optimizer.step(lr, parameters, gradient, self.state.take());
        (self.parameters, self.state) = (moved.cast(burn_dtype(contender.dtype)), state);
        Ok(())
    }
}
