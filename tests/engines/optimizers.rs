//! The libraries' own optimizers against the f64 rules.

use tensormark_protocol::Trial;
use tensormark_report::StabilityResult;
use tensormark_suite::Plan;
use tensormark_suite::support::optimizer::unsupported_reason;

use crate::plan;
use crate::workers::train;

/// Every supported trial of a suite.
fn results(suite: &str) -> Vec<StabilityResult> {
    let Plan { suite, contenders, .. } = plan(suite);
    let (config, mut results) = (suite.stability.unwrap(), Vec::new());
    for optimizer in &config.optimizers {
        for contender in
            contenders.iter().filter(|contender| unsupported_reason(contender, optimizer).is_none())
        {
            for &scenario in &config.scenarios {
                let (label, num_steps) = (optimizer.label_among(&config.optimizers), config.num_steps);
                let trial = Trial {
                    scenario,
                    optimizer: optimizer.clone(),
                    contender: contender.clone(),
                    seed: suite.seed,
                    num_steps,
                };
                results.push(tensormark_run::judge_trial(&config, &trial, label, &train(&trial).unwrap()));
            }
        }
    }
    results
}

/// One scenario and optimizer on burn-flex and on candle, which both get the keys in `precision`.
fn on_both(precision: &str, scenario: &str, optimizer: &str, settings: &str) -> Vec<StabilityResult> {
    results(&format!(
        "contenders = [{{ engine = 'burn-flex', {precision} }}, {{ engine = 'candle', {precision} }}]
         stability = {{ scenarios = ['{scenario}'], optimizers = [{{ {optimizer} }}], {settings} }}"
    ))
}

#[track_caller]
fn assert_all_pass(results: &[StabilityResult], count: usize) {
    let failures = results.iter().filter(|result| !result.passed);
    let failures: Vec<_> =
        failures.map(|it| (&it.contender, &it.optimizer, it.scenario, &it.error_message)).collect();
    assert_eq!((results.len(), failures), (count, Vec::new()));
}

#[track_caller]
fn assert_all_fail(results: &[StabilityResult], count: usize, cause: &str) {
    assert_eq!(results.len(), count);
    for StabilityResult { contender, error_message, .. } in results {
        assert!(
            error_message.as_ref().is_some_and(|it| it.contains(cause)),
            "{contender}: {error_message:?}"
        );
    }
}

#[test]
fn the_preset_passes() {
    assert_all_pass(&results(include_str!("../../presets/stability.toml")), 44);
}

/// Each value is far enough from the default that dropping it would leave the f64 run.
#[test]
fn every_hyperparameter_reaches_the_library() {
    let suite = "[stability]
        num_steps = 30
        scenarios = ['noisy_gradients']
        optimizers = [
          { kind = 'sgd', lr = 0.01, momentum = 0.8, dampening = 0.3, weight_decay = 0.1 },
          { kind = 'sgd', lr = 0.01, momentum = 0.8, nesterov = true },
          { kind = 'adam', lr = 0.01, betas = [0.7, 0.6], eps = 0.1 },
          { kind = 'adam', lr = 0.01, betas = [0.7, 0.6], eps = 0.1, weight_decay = 0.5, amsgrad = true },
          { kind = 'adamw', lr = 0.01, betas = [0.7, 0.6], eps = 0.1, weight_decay = 0.5 },
          { kind = 'adamw', lr = 0.01, betas = [0.7, 0.6], amsgrad = true },
          { kind = 'rmsprop', alpha = 0.9, eps = 0.1, weight_decay = 0.5, momentum = 0.5, centered = true },
        ]";
    assert_all_pass(&results(suite), 2 * 7 + 2);
}

#[test]
fn sgd_on_the_quadratic_passes_at_a_thousandth_and_diverges_at_a_hundredth() {
    let at = |lr: f64| {
        results(&format!(
            "stability = {{ scenarios = ['ill_conditioned_quadratic'], optimizers = [{{ kind = 'sgd', lr = {lr} }}] }}"
        ))
    };
    assert_all_pass(&at(0.001), 3);
    assert_all_fail(&at(0.01), 3, "max_param_magnitude");
}

#[test]
fn adam_loses_its_eps_in_f16_and_computing_in_f32_cures_it() {
    let adam = |precision| on_both(precision, "sparse_gradients", "kind = 'adam', lr = 0.01", "");
    assert_all_fail(&adam("dtype = 'f16'"), 2, "NaN");
    let bridged = adam("dtype = 'f16', compute = 'f32'");
    assert_all_pass(&bridged, 2);
    assert!(
        bridged.iter().all(|result| result.curves.distance[100].0 > 1e-5),
        "parameters are stored in f16"
    );
}

#[test]
fn small_steps_round_away_in_bf16() {
    assert_all_fail(
        &on_both("dtype = 'bf16'", "noisy_gradients", "kind = 'sgd'", "min_progress = 0.01"),
        2,
        "min_progress",
    );
}

#[test]
fn a_long_run_fails_where_it_stalls_and_passes_where_it_converges() {
    let sgd =
        |precision| on_both(precision, "noisy_gradients", "kind = 'sgd', lr = 0.002", "num_steps = 1000");
    assert_all_fail(&sgd("dtype = 'bf16'"), 2, "whole way");
    assert_all_pass(&sgd("dtype = 'f32'"), 2);
    let suite = "contenders = [{ engine = 'burn-flex', dtype = 'f64' }, { engine = 'burn-flex' }]
        stability = { num_steps = 1000, optimizers = [{ kind = 'rmsprop' }], scenarios = [
          'noisy_gradients', 'ill_conditioned_quadratic',
        ] }";
    assert_all_pass(&results(suite), 4);
}

#[test]
fn burns_f32_hyperparameters_show_in_f64() {
    let results = on_both("dtype = 'f64'", "noisy_gradients", "kind = 'adam'", "tolerance = 1e-14");
    assert_all_fail(&results[..1], 1, "distance");
    assert_all_pass(&results[1..], 1);
}
