//! A trade-off as a scatter plot.

use crate::chart::Style;
use crate::chart::rows::keys;

use super::{Choice, TradeOff, pareto_front};
use crate::chart::label_box::{LabelBox, place_label};
use crate::chart::plot::Axis;
use crate::chart::{Anchor, Chart, Ink, Mark, Scale, Stroke, text};
use crate::words;

const MOST_LABELS: usize = 48;
const LARGEST_RADIUS: f64 = 12.0;
const SMALLEST_RADIUS: f64 = 3.0;

impl Choice<'_> {
    fn tooltip(&self, on_front: bool) -> String {
        let mut lines = vec![self.name.clone(), words::duration(self.time_ns.estimate) + " per call"];
        let snr = words::significant(-20.0 * self.error.log10(), 3);
        lines.push(format!("error {} (SNR {snr} dB)", text::percent(self.error)));
        lines.extend(self.bytes().map(|count| words::bytes(count) + " stored"));
        lines.extend(on_front.then(|| "on the Pareto front".into()));
        lines.join("\n")
    }
}

impl TradeOff<'_> {
    pub fn chart(&self, budget: Option<f64>, width: f64) -> Chart {
        let mut chart = Chart::new(self.title(), width);
        let choices = self.choices();
        let times: Vec<f64> =
            choices.iter().flat_map(|it| [0.9, 1.1].map(|room| it.time_ns.estimate * room)).collect();
        let errors = choices.iter().map(|choice| choice.error).chain(budget);
        let errors: Vec<f64> = errors.flat_map(|error| [error / 2.0, error * 2.0]).collect();
        let y = Axis { unit: 0.01, ..Axis::new("Error (% of signal, log scale)", Scale::log(&errors)) };
        let plot = chart.plot(&Axis::time("Time per call, log scale", Scale::log, &times), &y, 240.0);
        let ((left, right), (bottom, _)) = (plot.x.pixels(), plot.y.pixels());
        let place = |choice: &Choice| plot.place(choice.time_ns.estimate, choice.error);

        let mut notes = Vec::new();
        if let Some(budget) = budget {
            let y = plot.y.place(budget);
            chart.area((left, y), (right, bottom), Ink::Neutral, 0.07);
            chart.line(&[(left, y), (right, y)], Ink::Muted, Stroke::Dashed);
            notes.push("shaded: within budget".to_string());
        }
        let front = pareto_front(&choices);
        let steps = front.windows(2).flat_map(|pair| {
            let (from, to) = (place(pair[0]), place(pair[1]));
            [from, (to.0, from.1), to]
        });
        chart.line(&steps.collect::<Vec<_>>(), Ink::Neutral, Stroke::Thick);
        notes.extend((front.len() > 1).then(|| "grey steps: Pareto front".into()));

        let largest = choices.iter().filter_map(Choice::bytes).max().unwrap_or(0);
        let radius = |choice: &Choice| {
            let share = choice.bytes().unwrap_or(0) as f64 / largest.max(1) as f64;
            (LARGEST_RADIUS * share.sqrt()).max(SMALLEST_RADIUS)
        };
        for choice in &choices {
            let (at, style) = (place(choice), Style::series(choice.row.contender));
            chart.interval(&plot.x, choice.time_ns, at.1, style.ink, Stroke::Thin);
            chart.marks.push(Mark::Marker { at, radius: radius(choice), style });
            chart.spot(at, choice.tooltip(front.iter().any(|&it| std::ptr::eq(it, choice))));
        }
        let mut taken: Vec<_> =
            choices.iter().map(|it| LabelBox::around(place(it), radius(it), radius(it))).collect();
        let mut named = Vec::new();
        for choice in front.into_iter().chain(&choices).take(MOST_LABELS) {
            let name = self.variant(choice.row.case).unwrap_or_else(|| choice.name.clone());
            if !named.contains(&name)
                && let Some(label) =
                    place_label(&name, place(choice), radius(choice), (left, chart.width), &taken)
            {
                // In a cluster, only its colour says which marker a name is for.
                chart.label(
                    label.centre,
                    &name,
                    chart.width,
                    Anchor::Middle,
                    Style::series(choice.row.contender).ink,
                );
                taken.push(label);
                named.push(name);
            }
        }

        notes.extend((largest > 0).then(|| format!("area: bytes stored, up to {}", words::bytes(largest))));
        notes.extend(choices.iter().any(|it| it.error == 0.0).then(|| "on the axis: exact".into()));
        chart.legend(keys(self.view, &|contender| {
            choices.iter().any(|choice| choice.row.contender == contender)
        }));
        chart.notes(notes);
        chart
    }
}
