//! The curves of one optimizer in one scenario, with a line for each contender.

use super::Style;
use tensormark_report::ReportView;
use tensormark_report::{Report, StabilityResult};
use tensormark_stability::distance_per_step;
use tensormark_suite::Number;

use super::plot::Axis;
use super::rows::groups;
use super::{Chart, Ink, Scale, Stroke};
use crate::words;

/// Longer curves keep the lowest and highest value of this many stretches.
const STRETCHES: usize = 200;
const SPOTS_PER_CURVE: usize = 25;
const MARKERS_PER_CURVE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    Loss,
    Norm,
    Distance,
}

/// Every contender's run of one optimizer in one scenario. Never empty.
#[derive(Clone, Debug)]
pub struct Trials<'a>(Vec<&'a StabilityResult>);

impl Curve {
    pub const ALL: [Self; 3] = [Self::Loss, Self::Norm, Self::Distance];

    fn name(self) -> &'static str {
        match self {
            Self::Loss => "Loss",
            Self::Norm => "Parameter norm",
            Self::Distance => "Relative distance from f64",
        }
    }

    fn of(self, trial: &StabilityResult) -> &[Number] {
        match self {
            Self::Loss => &trial.curves.loss,
            Self::Norm => &trial.curves.norm,
            Self::Distance => &trial.curves.distance,
        }
    }
}

fn name(trial: &StabilityResult) -> String {
    format!("{} on {}", trial.optimizer, trial.scenario)
}

/// Those with something to draw.
pub fn trials(report: &Report) -> Vec<Trials<'_>> {
    let mut names = report.stability.iter().map(|trial| (!trial.curves.loss.is_empty()).then(|| name(trial)));
    let group = |indices: Vec<usize>| Trials(indices.iter().map(|&index| &report.stability[index]).collect());
    groups(&mut names).into_iter().map(group).collect()
}

impl Trials<'_> {
    pub fn has_failure(&self) -> bool {
        self.0.iter().any(|trial| trial.is_failure())
    }

    pub fn name(&self) -> String {
        name(self.0[0]) + if self.has_failure() { " (failed)" } else { "" }
    }

    /// The distinct rates at which these contenders may drift from the f64 run.
    fn allowed_per_step(&self, report: &Report) -> Vec<f64> {
        let Some(config) = &report.suite.stability else { return Vec::new() };
        let contenders = report.suite.contenders.iter().filter_map(|spec| spec.resolve().ok());
        let drawn =
            contenders.filter(|contender| self.0.iter().any(|trial| trial.contender == contender.name));
        let mut slopes: Vec<f64> = drawn.map(|contender| distance_per_step(config, &contender)).collect();
        slopes.sort_unstable_by(f64::total_cmp);
        slopes.dedup();
        slopes
    }

    pub fn chart(&self, view: ReportView, curve: Curve, width: f64) -> Chart {
        let mut chart = Chart::new(format!("{}: {}", curve.name(), name(self.0[0])), width);
        let steps = self.0.iter().map(|trial| curve.of(trial).len()).max().unwrap_or(0).saturating_sub(1);
        let slopes = if curve == Curve::Distance { self.allowed_per_step(view.report) } else { Vec::new() };
        let limits = slopes.iter().map(|slope| slope * steps as f64);
        let values: Vec<f64> =
            self.0.iter().flat_map(|trial| curve.of(trial)).map(|it| it.0).chain(limits).collect();
        let y = match spans_decades(&values) {
            true => Axis::new(format!("{} (log scale)", curve.name()), Scale::log(&values)),
            false => Axis::new(curve.name(), Scale::linear(&values)),
        };
        let plot = chart.plot(&Axis::count("Step", 0.0, steps), &y, 170.0);
        for slope in &slopes {
            let limit = (0..=steps)
                .step_by(steps / STRETCHES + 1)
                .map(|step| plot.place(step as f64, slope * step as f64));
            chart.line(&limit.collect::<Vec<_>>(), Ink::Muted, Stroke::Dashed);
        }

        let names = view.report.contenders();
        let mut keys = Vec::new();
        for (place, trial) in self.0.iter().enumerate() {
            let style =
                Style::series(names.iter().position(|name| *name == trial.contender).unwrap_or(place));
            // A curve ends at its first value that is not finite.
            let values: Vec<f64> =
                curve.of(trial).iter().map(|it| it.0).take_while(|it| it.is_finite()).collect();
            let at = |step: usize| plot.place(step as f64, values[step]);
            chart.line(&outline(&values).into_iter().map(at).collect::<Vec<_>>(), style.ink, Stroke::Thick);
            // Contenders that agree draw one line, so their markers take turns along it.
            let stride = values.len().div_ceil(MARKERS_PER_CURVE).max(1);
            for step in (stride * place / self.0.len()..values.len()).step_by(stride) {
                chart.marker(at(step), style);
            }
            let last = values.len().checked_sub(1);
            for step in (0..last.unwrap_or(0)).step_by(values.len() / SPOTS_PER_CURVE + 1).chain(last) {
                let value = words::significant(values[step], 4);
                chart
                    .spot(at(step), format!("{} at step {step}\n{}: {value}", trial.contender, curve.name()));
            }
            keys.push((Some(style), format!("{}: {}", trial.contender, trial.outcome())));
        }
        chart.legend(keys);
        chart.notes(Vec::from_iter(
            (!slopes.is_empty()).then(|| "dashed: the limit for each precision".into()),
        ));
        chart
    }
}

fn spans_decades(values: &[f64]) -> bool {
    let positive = || values.iter().copied().filter(|&value| value > 0.0 && value.is_finite());
    let span = positive().fold(0.0, f64::max) / positive().fold(f64::INFINITY, f64::min);
    span > 100.0 && !values.iter().any(|&value| value < 0.0)
}

/// The steps that keep a curve's ends and every spike.
fn outline(values: &[f64]) -> Vec<usize> {
    let all: Vec<usize> = (0..values.len()).collect();
    let by_value = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]);
    let mut steps = Vec::from_iter(all.first().copied());
    for stretch in all.chunks(values.len().div_ceil(STRETCHES).max(1)) {
        let (lowest, highest) =
            (stretch.iter().copied().min_by(by_value), stretch.iter().copied().max_by(by_value));
        steps.extend([lowest.min(highest), lowest.max(highest)].into_iter().flatten());
    }
    steps.extend(all.last());
    steps.dedup();
    steps
}
