//! A case in play, and when its contenders may leave it.

use tensormark_report::stats::{LOOKS, Rule, Verdict, median};
use tensormark_report::{CaseReport, ContenderResult, Status};
use tensormark_suite::Number;

use crate::pace::Pace;
use crate::timing::Sample;

pub(super) struct Entry {
    pub case: usize,
    /// The contenders that are still being timed.
    pub seats: Vec<Seat>,
    pub outputs: Outputs,
}

/// The values of `keep_outputs`. They stay out of a row while it changes, since each change is copied and saved.
pub(super) struct Outputs {
    reference: Option<Vec<Number>>,
    of_contenders: Vec<Option<Vec<Number>>>,
}

impl Outputs {
    pub fn take(row: &mut CaseReport) -> Self {
        let of_contenders = row.results.iter_mut().map(|result| result.output.take()).collect();
        Self { reference: row.reference.take(), of_contenders }
    }

    pub fn put_back(self, row: &mut CaseReport) {
        row.reference = self.reference;
        for (result, output) in row.results.iter_mut().zip(self.of_contenders) {
            result.output = output;
        }
    }
}

/// One contender's running state on one case.
#[derive(Clone, Debug, Default)]
pub(super) struct Seat {
    pub case: usize,
    pub contender: usize,
    /// What one call reads and writes.
    pub moved_bytes: u64,
    /// Of the output that was judged right.
    pub digest: u64,
    /// The latest estimate, for sizing batches.
    pub call_ns: f64,
    /// Its time per call in its best replicate. With any average, a half-warm replicate would lower
    /// the bar for the next.
    pub known_ns: Option<f64>,
    pub replicates: usize,
    pub timed_calls: u64,
    /// Counts against `benchmark_timeout_s`.
    pub spent_ns: f64,
    /// What is left of the budget was too little for a call that it needed.
    pub fell_short: bool,
    /// The quickest that its inputs have loaded.
    pub load_s: Option<f64>,
    /// The depth of its last batch.
    pub stack_words: u32,
    pub cast_shares: Vec<f64>,
}

impl Seat {
    pub fn record(&mut self, sample: &Sample, result: &mut ContenderResult) {
        self.call_ns = self.known_ns.map_or(sample.call_ns, |known_ns| known_ns.min(sample.call_ns));
        self.known_ns = Some(self.call_ns);
        self.replicates += 1;
        self.timed_calls += sample.calls;
        self.cast_shares.extend(sample.cast_share);
        (result.status, result.message) = (Status::Ok, None);
        result.samples_ns.push(sample.call_ns.round().max(1.0) as u64);
        result.timed_calls = self.timed_calls;
        result.cast_share = sample.cast_share.map(|_| median(self.cast_shares.iter().copied()));
    }

    /// Until then the budget limits only the extra calls that a suite asks for: no verdict comes sooner.
    pub fn awaits_first_look(&self) -> bool {
        self.replicates < LOOKS[0]
    }

    pub fn has_spent(&self, budget_s: f64) -> bool {
        self.fell_short || self.spent_ns >= budget_s * 1e9
    }

    /// Whether the budget holds this many more calls. If not, it counts as spent.
    pub fn reserve(&mut self, calls: u32, budget_s: f64) -> bool {
        self.fell_short |= self.spent_ns + self.call_ns * f64::from(calls) > budget_s * 1e9;
        !self.has_spent(budget_s)
    }
}

impl Entry {
    pub fn replicates(&self) -> usize {
        self.seats.iter().map(|seat| seat.replicates).max().unwrap_or(0)
    }

    /// Lets go of the contenders that are settled or out of budget. Returns how many were the latter.
    pub fn release(&mut self, row: &CaseReport, rule: &Rule, pace: &Pace) -> usize {
        let replicates = self.replicates();
        if LOOKS.contains(&replicates) {
            let open =
                if LOOKS.last() == Some(&replicates) { Vec::new() } else { self.open_pairs(row, rule) };
            let is_cut_short = |seat: &Seat| pace.owes_timed_calls(seat) && seat.has_spent(pace.budget_s);
            self.seats
                .retain(|seat| is_cut_short(seat) || open.iter().any(|pair| pair.contains(&seat.contender)));
        }
        self.seats.extract_if(.., |seat| !seat.awaits_first_look() && seat.has_spent(pace.budget_s)).count()
    }

    /// The undecided pairs that matter: each contender against the baseline and against the leader.
    fn open_pairs(&self, row: &CaseReport, rule: &Rule) -> Vec<[usize; 2]> {
        let medians =
            row.results.iter().enumerate().filter_map(|(index, result)| Some((index, result.median_ns?)));
        let leader = medians.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index);
        let seated = || self.seats.iter().map(|seat| seat.contender);
        seated()
            .filter(|&anchor| anchor == 0 || Some(anchor) == leader)
            .flat_map(|anchor| {
                seated().filter(move |&other| other != anchor).map(move |other| [anchor, other])
            })
            .filter(|&[a, b]| row.judge(a, b, rule).is_some_and(|it| it.verdict == Verdict::Undecided))
            .filter(|&[a, b]| !rule.is_hopeless(row.results[a].ok_samples(), row.results[b].ok_samples()))
            .collect()
    }
}
