//! The update rules, the scenarios and the judgement.

use tensormark_protocol::Trial;
use tensormark_report::{StabilityResult, Status};
use tensormark_stability::{ExactLearner, Learner, drive};
use tensormark_suite::support::optimizer::unsupported_reason;
use tensormark_suite::{DType, Scenario, StabilityTestConfig};

use tensormark_testing::{assert_near, plan, refused_field};

/// The f64 rule, with each gradient multiplied by `gain` and the result stored in `dtype`.
struct Flawed {
    exact: ExactLearner,
    dtype: DType,
    gain: f64,
}

impl Learner for Flawed {
    fn parameters(&self) -> Result<Vec<f64>, String> {
        self.exact.parameters()
    }

    fn step(&mut self, gradient: &[f64]) -> Result<(), String> {
        self.exact.step(&gradient.iter().map(|value| value * self.gain).collect::<Vec<_>>())?;
        self.exact.map_parameters(|value| self.dtype.round(value));
        Ok(())
    }
}

fn set_up(scenario: &str, optimizer: &str, settings: &str, contender: &str) -> (StabilityTestConfig, Trial) {
    let mut plan = plan(&format!(
        "contenders = [{{ engine = 'candle', {contender} }}]
         stability = {{ scenarios = ['{scenario}'], optimizers = [{{ {optimizer} }}], {settings} }}"
    ));
    let config = plan.suite.stability.unwrap();
    let (scenario, optimizer, num_steps) =
        (config.scenarios[0], config.optimizers[0].clone(), config.num_steps);
    (config, Trial { scenario, optimizer, contender: plan.contenders.remove(0), seed: 0, num_steps })
}

fn judged((config, trial): (StabilityTestConfig, Trial), gain: f64) -> StabilityResult {
    let dtype = trial.contender.dtype;
    let run =
        drive(&trial, |first| Ok(Flawed { exact: ExactLearner::new(&trial.optimizer, first), dtype, gain }));
    tensormark_run::judge_trial(&config, &trial, String::new(), &run.unwrap())
}

fn sgd(scenario: &str, lr: f64, settings: &str) -> StabilityResult {
    judged(set_up(scenario, &format!("kind = 'sgd', lr = {lr:?}"), settings, ""), 1.0)
}

#[track_caller]
fn assert_fails(result: &StabilityResult, parts: &[&str]) {
    let message = result.error_message.as_deref().unwrap_or_default();
    assert!(!result.passed && parts.iter().all(|part| message.contains(part)), "{message}");
}

/// Each value is two steps from 1, with gradients 2 and then 0, worked out from PyTorch's rule.
#[test]
fn every_hyperparameter_acts_as_in_pytorch() {
    let adam_second = |mean_square: f64| (0.5 / 0.75) / (mean_square / 0.75).sqrt();
    for (optimizer, distance) in [
        ("kind = 'sgd'", 2.0),
        ("kind = 'sgd', weight_decay = 0.5", 2.5 + 0.5 * 0.75),
        ("kind = 'sgd', momentum = 0.5", 2.0 + 1.0),
        ("kind = 'sgd', momentum = 0.5, nesterov = true", 3.0 + 0.5),
        ("kind = 'sgd', momentum = 0.5, dampening = 0.5, weight_decay = 0.5", 2.5 + 1.25 + 0.5 * 0.375),
        ("kind = 'adam', betas = [0.5, 0.5]", 1.0 + adam_second(1.0)),
        ("kind = 'adam', betas = [0.5, 0.5], amsgrad = true", 1.0 + adam_second(2.0)),
        ("kind = 'adam', betas = [0, 0], eps = 2", 0.5),
        ("kind = 'adam', betas = [0, 0], weight_decay = 0.5", 1.0 + 1.0),
        ("kind = 'adamw', betas = [0, 0], weight_decay = 0.5", 1.5 + 0.5 * 0.85),
        ("kind = 'rmsprop', alpha = 0.75", 2.0),
        ("kind = 'rmsprop', alpha = 0.75, momentum = 0.5", 2.0 + 1.0),
        ("kind = 'rmsprop', alpha = 0.75, centered = true", 2.0 / 0.75_f64.sqrt()),
    ] {
        let (_, trial) = set_up("noisy_gradients", &format!("lr = 0.1, {optimizer}"), "", "");
        let mut learner = ExactLearner::new(&trial.optimizer, &[1.0]);
        [2.0, 0.0].iter().for_each(|&gradient| learner.step(&[gradient]).unwrap());
        assert_near(learner.parameters().unwrap()[0], 1.0 - 0.1 * distance, 1e-7);
    }
}

#[test]
fn sgd_on_the_quadratic_diverges_above_two_over_the_curvature() {
    assert!(sgd("ill_conditioned_quadratic", 0.001, "").passed);
    assert!(sgd("ill_conditioned_quadratic", 0.0019, "").passed);
    assert!(!sgd("ill_conditioned_quadratic", 0.0021, "").passed);
    let diverged = sgd("ill_conditioned_quadratic", 0.01, "");
    let [.., before, last] = diverged.curves.norm[..] else { panic!("no steps") };
    assert_near(last.0 / before.0, 9.0, 1e-3);
    assert!(before.0 <= 1e10 && last.0 > 1e10);
    assert_fails(
        &diverged,
        &[&format!("step {}:", diverged.curves.norm.len() - 1), "max_param_magnitude (1e10)"],
    );
}

#[test]
fn the_parameters_move_in_every_scenario() {
    let config = plan(include_str!("../../../presets/stability.toml")).suite.stability.unwrap();
    for scenario in config.scenarios {
        for kind in config.optimizers.iter().map(|optimizer| optimizer.kind) {
            let result = judged(set_up(scenario.name(), &format!("kind = '{kind}'"), "", ""), 1.0);
            assert_eq!(result.error_message, None);
            assert_eq!(result.curves.distance.len(), 101);
            assert_ne!(result.curves.norm[0], result.curves.norm[100]);
        }
    }
}

#[test]
fn each_limit_has_an_effect() {
    assert_eq!(sgd("noisy_gradients", 0.001, "num_steps = 7").curves.loss.len(), 8);
    assert_fails(
        &sgd("noisy_gradients", 0.001, "max_param_magnitude = 1"),
        &["step 0:", "max_param_magnitude"],
    );
    // The loss falls by 1 - 0.999^200, which is 18%.
    assert!(sgd("noisy_gradients", 0.001, "min_progress = 0.17").passed);
    assert_fails(&sgd("noisy_gradients", 0.001, "min_progress = 0.19"), &["step 100:", "min_progress"]);
    assert!(sgd("sparse_gradients", 0.001, "min_progress = 0.19").passed);

    // A step that is 1% too long drifts by 1e-5 each time.
    let drifting =
        |settings, contender| judged(set_up("noisy_gradients", "kind = 'sgd'", settings, contender), 1.01);
    assert_fails(&drifting("", ""), &["step 1:", "distance", "1.00e-6"]);
    assert!(drifting("tolerance = 2e-5", "").passed);
    assert!(drifting("", "dtype = 'f16'").passed);
}

#[test]
fn a_run_that_stalls_fails_however_long_it_is() {
    let run = |dtype: &str, optimizer: &str| {
        judged(set_up("noisy_gradients", optimizer, "num_steps = 1000", &format!("dtype = '{dtype}'")), 1.0)
    };
    assert_fails(&run("bf16", "kind = 'sgd', lr = 0.002"), &["step 1000:", "whole way"]);
    assert_eq!(run("f32", "kind = 'sgd', lr = 0.002").error_message, None);
    assert_eq!(run("bf16", "kind = 'sgd', lr = 0.02").error_message, None);

    // Half the step gets most of the way, and ends at seven times the loss.
    let slow =
        set_up("noisy_gradients", "kind = 'sgd', lr = 0.002", "num_steps = 1000, tolerance = 0.01", "");
    assert_fails(&judged(slow, 0.5), &["step 1000: the loss is"]);
}

#[test]
fn an_optimizer_that_does_nothing_never_passes() {
    for scenario in Scenario::ALL {
        for dtype in DType::ALL {
            for optimizer in
                ["kind = 'sgd'", "kind = 'adam'", "kind = 'rmsprop', lr = 3", "kind = 'sgd', lr = 0"]
            {
                let trial =
                    set_up(scenario.name(), optimizer, "min_progress = 0", &format!("dtype = '{dtype}'"));
                assert!(!judged(trial, 0.0).passed, "{scenario}, {dtype}, {optimizer}");
            }
        }
    }
    let still = sgd("sparse_gradients", 0.0, "");
    assert!(still.status == Status::Unchecked && !still.is_failure(), "{:?}", still.error_message);
}

/// RMSprop reaches the minimum, its mean square decays, and rounding decides when it jumps out again.
#[test]
fn a_right_run_passes_where_rounding_is_amplified() {
    for seed in 0..4 {
        for kind in ["rmsprop", "adam"] {
            for dtype in ["f32", "f64"] {
                let (optimizer, contender) =
                    (format!("kind = '{kind}', lr = 0.01"), format!("dtype = '{dtype}'"));
                let (config, trial) =
                    set_up("ill_conditioned_quadratic", &optimizer, "num_steps = 2000", &contender);
                let result = judged((config, Trial { seed, ..trial }), 1.0 + 1e-8);
                assert_eq!(result.error_message, None, "{kind} in {dtype}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_value_that_is_not_finite_fails() {
    let poisoned = judged(set_up("sparse_gradients", "kind = 'sgd'", "", ""), f64::NAN);
    assert_fails(&poisoned, &["step 1:", "NaN"]);

    // From step 101 the gradients are near 1e5, and f16 ends at 65504.
    let overflowed =
        judged(set_up("extreme_gradients", "kind = 'sgd'", "num_steps = 110", "dtype = 'f16'"), 1.0);
    assert_fails(&overflowed, &["step 101:", "gradient is not finite in f16"]);
    assert_eq!(overflowed.nan_count, 10);
}

#[test]
fn defaults_are_pytorchs_and_labels_tell_optimizers_apart() {
    let text =
        "stability.optimizers = [{ kind = 'rmsprop' }, { kind = 'adamw' }, { kind = 'adamw', lr = 0.1 }]";
    let resolved = plan(text).suite;
    let all = resolved.stability.clone().unwrap().optimizers;
    assert_eq!((all[0].lr, all[0].alpha, all[0].betas), (Some(0.01), Some(0.99), None));
    assert_eq!((all[1].weight_decay, all[1].eps), (Some(0.01), Some(1e-8)));
    let labels: Vec<_> = all.iter().map(|optimizer| optimizer.label_among(&all)).collect();
    assert_eq!(labels, ["rmsprop", "adamw lr=0.001", "adamw lr=0.1"]);
    assert_eq!(resolved.plan().unwrap().suite, resolved);
}

#[test]
fn bad_settings_are_refused_by_name() {
    for (settings, field) in [
        ("num_steps = 0", "num_steps"),
        ("tolerance = -1", "tolerance"),
        ("max_param_magnitude = nan", "max_param_magnitude"),
        ("min_progress = 2", "min_progress"),
        ("device = 'cuda'", "device"),
        ("scenarios = []", "scenarios"),
        ("optimizers = [{ kind = 'sgd' }, { kind = 'sgd', lr = 0.001 }]", "optimizers[1]"),
        ("optimizers = [{ kind = 'sgd', eps = 1 }]", "optimizers[0].eps"),
        ("optimizers = [{ kind = 'sgd', lr = -1 }]", "optimizers[0].lr"),
        ("optimizers = [{ kind = 'sgd', nesterov = true }]", "optimizers[0].nesterov"),
        ("optimizers = [{ kind = 'sgd', dampening = 0.1 }]", "optimizers[0].dampening"),
        ("optimizers = [{ kind = 'adam', betas = [0.9, 1] }]", "optimizers[0].betas"),
    ] {
        assert_eq!(refused_field(&format!("[stability]\n{settings}")), format!("stability.{field}"));
    }
}

#[test]
fn what_candle_lacks_is_named() {
    let reason = |optimizer| {
        let (_, trial) = set_up("noisy_gradients", optimizer, "", "");
        unsupported_reason(&trial.contender, &trial.optimizer)
    };
    assert!(reason("kind = 'rmsprop'").unwrap().contains("rmsprop"));
    assert!(reason("kind = 'sgd', momentum = 0.9").unwrap().contains("momentum"));
    assert!(reason("kind = 'adam', weight_decay = 0.1").unwrap().contains("weight_decay"));
    assert_eq!(reason("kind = 'adamw', weight_decay = 0.1"), None);
}
