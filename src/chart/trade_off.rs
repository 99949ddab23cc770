//! Time against error and bytes, for the ways of doing one piece of work.

use super::plot::Axis;
use super::shown::{groups, identity, time_ns};
use super::text;
use super::{Anchor, Chart, Ink, Mark, Point, Scale, Shown, Stroke};
use crate::report::table::{Column, Row};
use crate::report::{CaseReport, Report, words};
use crate::stats::{Interval, Rule, Verdict};
use crate::suite::{CaseSpec, Dim, Dims};

const MOST_LABELS: usize = 48;
const LARGEST_RADIUS: f64 = 12.0;
const SMALLEST_RADIUS: f64 = 3.0;

/// Cases that differ only in their quantization or their cast, on every contender.
#[derive(Clone, Debug)]
pub struct TradeOff<'a> {
    cases: Vec<&'a CaseReport>,
}

/// One right answer, with what it costs.
#[derive(Clone, Debug)]
pub struct Choice<'a> {
    pub name: String,
    pub row: Row<'a>,
    pub time_ns: Interval,
    /// The error's RMS over the exact answer's.
    pub error: f64,
}

/// Those with a timed answer. Empty unless the report mixes precisions and measures accuracy.
pub fn trade_offs(report: &Report) -> Vec<TradeOff<'_>> {
    if !report.suite.benchmark.enable_accuracy_testing || !report.columns().contains(&Column::Snr) {
        return Vec::new();
    }
    let has_variants = |case: &CaseReport| case.case.config.is_some() || case.case.to.is_some();
    let mut work = report
        .cases
        .iter()
        .map(|case| Some(if has_variants(case) { identity(&plain(case)) } else { case.name.clone() }));
    let group =
        |indices: Vec<usize>| TradeOff { cases: indices.iter().map(|&index| &report.cases[index]).collect() };
    let is_timed =
        |group: &TradeOff| group.cases.iter().flat_map(|case| case.rows()).any(|row| time_ns(row).is_some());
    groups(&mut work).into_iter().map(group).filter(is_timed).collect()
}

/// The work without its variant. A scheme with channels lays the same values out as a matrix.
fn plain(case: &CaseReport) -> CaseSpec {
    let mut spec = CaseSpec { config: None, to: None, ..case.case.clone() };
    let elements = case.output_shape.iter().fold(1, |all: u64, &size| all.saturating_mul(size as u64));
    for input in &mut spec.inputs {
        input.shape = Dims(vec![Dim::Size(elements)]);
    }
    spec
}

/// Reads a percentage, and gives it as a fraction of 1.
pub fn parse_budget(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').trim_end().parse::<f64>().ok();
    let percent = percent.filter(|percent| percent.is_finite() && *percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or("Give a percentage of 0 or more, such as 1 or 0.05.")
}

/// The choices that no other matches in both time and error and betters in one, fastest first.
pub fn pareto_front<'a, 'b>(choices: &'b [Choice<'a>]) -> Vec<&'b Choice<'a>> {
    let cost = |choice: &Choice| (choice.time_ns.estimate, choice.error);
    let mut front: Vec<&Choice> = choices.iter().collect();
    front.sort_unstable_by(|a, b| cost(a).0.total_cmp(&cost(b).0).then(a.error.total_cmp(&b.error)));
    front.dedup_by(|next, kept| next.error >= kept.error && cost(next) != cost(kept));
    front
}

impl Choice<'_> {
    fn bytes(&self) -> Option<u64> {
        self.row.result().stored_bytes
    }

    /// Within a case the report's rule decides. Cases are not interleaved, so there the intervals must part.
    fn beats(&self, other: &Self, rule: &Rule) -> bool {
        if !std::ptr::eq(self.row.case, other.row.case) {
            return self.time_ns.upper < other.time_ns.lower;
        }
        let judgement = self.row.case.judge(self.row.contender, other.row.contender, rule);
        judgement.is_some_and(|it| it.verdict == Verdict::Slower)
    }

    fn tooltip(&self, on_front: bool) -> String {
        let mut lines = vec![self.name.clone(), words::duration(self.time_ns.estimate) + " per call"];
        let snr = words::significant(-20.0 * self.error.log10(), 3);
        lines.push(format!("error {} (SNR {snr} dB)", text::percent(self.error)));
        lines.extend(self.bytes().map(|count| words::bytes(count) + " stored"));
        lines.extend(on_front.then(|| "on the Pareto front".into()));
        lines.join("\n")
    }
}

impl<'a> TradeOff<'a> {
    pub fn title(&self) -> String {
        match self.cases[..] {
            [only] => only.name.clone(),
            _ => plain(self.cases[0]).default_name(),
        }
    }

    /// What tells a case from the others of the group.
    fn variant(&self, case: &CaseReport) -> Option<String> {
        let cast = case.case.to.map(|to| format!("cast to {to}"));
        let variant = case.case.config.as_ref().map(|config| config.label()).or(cast);
        (self.cases.len() > 1).then(|| variant.unwrap_or_else(|| case.name.clone()))
    }

    pub fn choices(&self) -> Vec<Choice<'a>> {
        let choice = |row: Row<'a>| {
            let error =
                Some(10f64.powf(-Column::Snr.value(row)? / 20.0)).filter(|error| error.is_finite())?;
            let name = [self.variant(row.case), Some(row.result().contender.clone())];
            let name = name.into_iter().flatten().collect::<Vec<_>>().join(" on ");
            Some(Choice { name, row, time_ns: time_ns(row)?, error })
        };
        self.cases.iter().flat_map(|case| case.rows()).filter_map(choice).collect()
    }

    /// Names the fastest and the smallest within the budget, and any that tie with them.
    pub fn advice(&self, budget: f64, rule: &Rule) -> String {
        let mut within = self.choices();

        within.retain(|choice| choice.error <= budget);
        let limit = text::tick(budget * 100.0);
        let Some(leader) = within.iter().min_by(|a, b| a.time_ns.estimate.total_cmp(&b.time_ns.estimate))
        else {
            return format!("Nothing is within {limit}% error.");
        };
        let names = |keep: &dyn Fn(&Choice) -> bool| -> Vec<&str> {
            within.iter().filter(|choice| keep(choice)).map(|choice| &*choice.name).collect()
        };
        let time = words::duration(leader.time_ns.estimate);
        let mut advice =
            match &names(&|choice| !std::ptr::eq(choice, leader) && !leader.beats(choice, rule))[..] {
                [] => format!("Fastest within {limit}% error: {} ({time}).", leader.name),
                rivals => format!(
                    "Lowest median within {limit}% error: {} ({time}), not shown to be faster than {}.",
                    leader.name,
                    words::list(rivals)
                ),
            };
        if let Some(least) = within.iter().filter_map(Choice::bytes).min() {
            let smallest = words::list(&names(&|choice| choice.bytes() == Some(least)));
            advice += &format!(" Smallest: {smallest} ({}).", words::bytes(least));
        }
        advice
    }

    pub fn chart(&self, shown: &Shown, budget: Option<f64>, width: f64) -> Chart {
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
            let (at, style) = (place(choice), shown.style(choice.row.contender));
            chart.interval(&plot.x, choice.time_ns, at.1, style.ink, Stroke::Thin);
            chart.marks.push(Mark::Marker { at, radius: radius(choice), style });
            chart.spot(at, choice.tooltip(front.iter().any(|&it| std::ptr::eq(it, choice))));
        }
        let mut taken: Vec<_> =
            choices.iter().map(|it| Room::around(place(it), radius(it), radius(it))).collect();
        let mut named = Vec::new();
        for choice in front.into_iter().chain(&choices).take(MOST_LABELS) {
            let name = self.variant(choice.row.case).unwrap_or_else(|| choice.name.clone());
            if !named.contains(&name)
                && let Some(room) =
                    room_for(&name, place(choice), radius(choice), (left, chart.width), &taken)
            {
                // In a cluster, only its colour says which marker a name is for.
                chart.label(
                    room.centre,
                    &name,
                    chart.width,
                    Anchor::Middle,
                    shown.style(choice.row.contender).ink,
                );
                taken.push(room);
                named.push(name);
            }
        }

        notes.extend((largest > 0).then(|| format!("area: bytes stored, up to {}", words::bytes(largest))));
        notes.extend(choices.iter().any(|it| it.error == 0.0).then(|| "on the axis: exact".into()));
        chart.legend(shown.keys(&|contender| choices.iter().any(|choice| choice.row.contender == contender)));
        chart.notes(notes);
        chart
    }
}

/// A rectangle that a marker or a label covers.
struct Room {
    centre: Point,
    reach: Point,
}

impl Room {
    fn around(centre: Point, across: f64, down: f64) -> Self {
        Self { centre, reach: (across, down) }
    }

    fn overlaps(&self, other: &Self) -> bool {
        (self.centre.0 - other.centre.0).abs() < self.reach.0 + other.reach.0
            && (self.centre.1 - other.centre.1).abs() < self.reach.1 + other.reach.1
    }
}

/// A free side of a marker, if it has one. The legend and the tooltips cover the rest.
fn room_for(
    name: &str,
    (x, y): Point,
    radius: f64,
    (left, right): (f64, f64),
    taken: &[Room],
) -> Option<Room> {
    let (half, gap) = (text::width(name) / 2.0, radius * 1.3 + 3.0);
    let (aside, above) = (gap + half, gap + text::SIZE / 2.0);
    let sides = [
        (aside, above / 2.0),
        (-aside, 0.0),
        (half - radius, above),
        (0.0, above),
        (half - radius, -above),
        (-aside, above),
    ];
    let is_free = |room: &Room| {
        (left + half..=right - half).contains(&room.centre.0)
            && !taken.iter().any(|other| room.overlaps(other))
    };
    sides.into_iter().map(|(dx, dy)| Room::around((x + dx, y - dy), half, text::SIZE / 2.0)).find(is_free)
}
