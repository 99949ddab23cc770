//! PyTorch's update rules in f64, written without any engine.

use tensormark_protocol::{Trajectory, Trial};
use tensormark_suite::{DType, Hyperparameters, OptimizerKind, OptimizerSpec};

use crate::Learner;
use crate::driver::drive_with_gradients_in;

pub struct ExactLearner {
    kind: OptimizerKind,
    settings: Hyperparameters,
    steps: i32,
    elements: Vec<Element>,
}

/// One parameter, and what the rules remember of it.
#[derive(Default)]
struct Element {
    value: f64,
    velocity: f64,
    mean: f64,
    mean_square: f64,
    largest_mean_square: f64,
}

impl ExactLearner {
    pub fn new(optimizer: &OptimizerSpec, parameters: &[f64]) -> Self {
        let elements = parameters.iter().map(|&value| Element { value, ..Element::default() }).collect();
        Self { kind: optimizer.kind, settings: optimizer.hyperparameters(), steps: 0, elements }
    }

    /// Replaces each parameter between two steps, as storing it in a narrower dtype would.
    pub fn map_parameters(&mut self, mut map: impl FnMut(f64) -> f64) {
        self.elements.iter_mut().for_each(|element| element.value = map(element.value));
    }

    /// The run that a contender is held to: from its first parameters, with nothing rounded after.
    pub fn run(trial: &Trial) -> Trajectory {
        drive_with_gradients_in(DType::F64, trial, |first| Ok(Self::new(&trial.optimizer, first)))
            .expect("the f64 rules return no errors")
    }
}

impl Learner for ExactLearner {
    fn parameters(&self) -> Result<Vec<f64>, String> {
        Ok(self.elements.iter().map(|element| element.value).collect())
    }

    fn step(&mut self, gradient: &[f64]) -> Result<(), String> {
        self.steps += 1;
        let (settings, steps) = (&self.settings, self.steps);
        for (element, &gradient) in self.elements.iter_mut().zip(gradient) {
            let decay = settings.weight_decay * element.value;
            let direction = match self.kind {
                OptimizerKind::Sgd => element.sgd(settings, steps, gradient + decay),
                OptimizerKind::Adam => element.adam(settings, steps, gradient + decay),
                OptimizerKind::AdamW => element.adam(settings, steps, gradient) + decay,
                OptimizerKind::RmsProp => element.rmsprop(settings, gradient + decay),
            };
            element.value -= settings.lr * direction;
        }
        Ok(())
    }
}

impl Element {
    fn sgd(&mut self, settings: &Hyperparameters, steps: i32, gradient: f64) -> f64 {
        let dampening = if steps == 1 { 0.0 } else { settings.dampening };
        self.velocity = settings.momentum * self.velocity + (1.0 - dampening) * gradient;
        if settings.nesterov { gradient + settings.momentum * self.velocity } else { self.velocity }
    }

    fn adam(&mut self, settings: &Hyperparameters, steps: i32, gradient: f64) -> f64 {
        let [beta1, beta2] = settings.betas;
        self.remember(gradient, beta1, beta2);
        self.largest_mean_square = self.largest_mean_square.max(self.mean_square);
        let mean_square = if settings.amsgrad { self.largest_mean_square } else { self.mean_square };
        let spread = (mean_square / (1.0 - beta2.powi(steps))).sqrt();
        self.mean / (1.0 - beta1.powi(steps)) / (spread + settings.eps)
    }

    fn rmsprop(&mut self, settings: &Hyperparameters, gradient: f64) -> f64 {
        self.remember(gradient, settings.alpha, settings.alpha);
        let centre = if settings.centered { self.mean } else { 0.0 };
        let spread = (self.mean_square - centre * centre).sqrt();
        self.velocity = settings.momentum * self.velocity + gradient / (spread + settings.eps);
        self.velocity
    }

    fn remember(&mut self, gradient: f64, mean_kept: f64, square_kept: f64) {
        self.mean = mean_kept * self.mean + (1.0 - mean_kept) * gradient;
        self.mean_square = square_kept * self.mean_square + (1.0 - square_kept) * gradient * gradient;
    }
}
