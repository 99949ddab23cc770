//! What to time next, and when to stop: a state machine that knows no worker and no clock.
//!
//! A group of cases is timed on a few compiled copies of every contender. Once the copies are warm, the cases
//! take turns, a block each, until the rule is done with them. docs/method.md gives the reasons.

mod active_case;
mod block;
mod effort;
mod groups;
mod job;
mod sizing;
mod stopping;
mod warm_up;

use std::collections::VecDeque;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use tensormark_report::LiveReport;
use tensormark_report::stats::{LOOKS, Rule, Verdict};

pub use self::active_case::{ActiveCase, ContenderState};
use self::block::Block;
pub use self::effort::Effort;
use self::effort::Worth;
pub use self::groups::{Group, groups};
pub use self::job::{Job, JobTimes, Step};
pub use self::sizing::BatchSizing;
use self::warm_up::{WarmUp, WarmUpStep};

/// A verdict must rest on more than one compiled copy.
const FIRST_COPIES: usize = 2;
const MOST_COPIES: usize = 4;
/// A case that is still undecided after this many blocks is close enough for the copies' spread to matter.
const CLOSE_AFTER_BLOCKS: usize = 36;
/// Where only one copy's tensors fit, it runs this many blocks ahead before the other is loaded.
const STINT_BLOCKS: usize = 3;

pub enum Action {
    Run(Job),
    /// Leave the cores to the browser's compiler for this many seconds.
    Rest(f64),
    /// These contenders have all their blocks, the last of them on this copy.
    Release {
        case: usize,
        copy: usize,
        contenders: Vec<ContenderState>,
    },
    /// Every contender of this case has been released.
    Finish {
        case: usize,
    },
    Done,
}

pub struct Settings {
    pub sizing: BatchSizing,
    pub effort: Effort,
    /// How many copies may hold their tensors at once.
    pub live_copies: usize,
    /// How long the browser's compiler may work without any kernel speeding up.
    pub patience_s: f64,
    /// After this, only cases short of their first look go on.
    pub deadline_s: f64,
    pub seed: u64,
}

pub struct Schedule {
    settings: Settings,
    rule: Rule,
    random: Xoshiro256PlusPlus,
    cases: Vec<ActiveCase>,
    /// Nothing is timed until these are done, one after the other.
    warm_ups: VecDeque<WarmUp>,
    /// Of the further copies for close cases, while timing goes on.
    background: Option<WarmUp>,
    last_copy: usize,
    running: Option<Running>,
    due: VecDeque<Action>,
}

/// What the job that is out was for.
enum Running {
    Probe { in_background: bool },
    Block(Block),
}

impl Schedule {
    pub fn new(settings: Settings, cases: Vec<ActiveCase>, report: &LiveReport) -> Self {
        let mut schedule = Self {
            rule: report.rule(),
            random: Xoshiro256PlusPlus::seed_from_u64(settings.seed),
            settings,
            cases,
            warm_ups: VecDeque::new(),
            background: None,
            last_copy: 0,
            running: None,
            due: VecDeque::new(),
        };
        for copies in [0, 1].chunks(schedule.settings.live_copies) {
            let warm_up = schedule.warm_up(copies, |_| true);
            schedule.warm_ups.push_back(warm_up);
        }
        schedule
    }

    pub fn next(&mut self, now_s: f64, report: &mut LiveReport) -> Action {
        if now_s >= self.settings.deadline_s {
            for place in 0..self.cases.len() {
                if report.cases[self.cases[place].case].copies.len() >= LOOKS[0] {
                    self.keep_only(place, &[], report);
                }
            }
        }
        let done = self.cases.extract_if(.., |case| case.contenders.is_empty());
        self.due.extend(done.map(|case| Action::Finish { case: case.case }));
        if let Some(action) = self.due.pop_front() {
            return action;
        }
        if self.cases.is_empty() {
            return Action::Done;
        }
        self.probe(now_s).unwrap_or_else(|| self.block(now_s, report))
    }

    /// Takes the times of the job that [`Self::next`] gave last. Returns whether the case's row has changed.
    pub fn record(&mut self, job: &Job, times: &JobTimes, report: &mut LiveReport) -> bool {
        let place = self.place_of(job.case);
        let case = &mut self.cases[place];
        case.charge(job, times);
        match self.running.take().expect("a job is out") {
            Running::Probe { in_background } => {
                let warm_up =
                    if in_background { self.background.as_mut() } else { self.warm_ups.front_mut() };
                warm_up.expect("it made the job").record(job, times, case, &self.settings.sizing);
                false
            }
            Running::Block(block) => {
                let samples = block.samples(job, times, self.settings.sizing.tick_ns, &mut self.random);
                let blocks = case.record(job.copy, samples, &mut report.cases[job.case]);
                let is_news = blocks < LOOKS[0] || LOOKS.contains(&blocks);
                if is_news {
                    report.conclude_case(job.case);
                }
                self.decide(place, blocks, report);
                is_news
            }
        }
    }

    /// This contender has failed, and is timed no more.
    pub fn remove(&mut self, case: usize, contender: usize) {
        for active in self.cases.iter_mut().filter(|active| active.case == case) {
            active.contenders.retain(|state| state.contender != contender);
        }
    }

    /// This copy's worker has ended. An engine that compiles itself starts cold in the next.
    pub fn lose(&mut self, copy: usize) {
        if !self.warm_ups.iter().any(|warm_up| warm_up.holds(copy)) {
            let warm_up = self.warm_up(&[copy], |case| copy < case.copies);
            self.warm_ups.push_back(warm_up);
        }
    }

    /// Roughly how many more seconds this group needs.
    pub fn seconds_left(&self, now_s: f64, report: &LiveReport) -> f64 {
        let left = |case: &ActiveCase| {
            let row = &report.cases[case.case];
            let block_ns = case.block_ns().unwrap_or_else(|| self.settings.sizing.block_ns(case));
            stopping::blocks_left(row, &self.rule, block_ns) as f64 * block_ns / 1e9
        };
        let (warm_up_s, deadline_s) =
            (self.warm_ups.len() as f64 * 2.0 * self.settings.patience_s, self.settings.deadline_s);
        let is_open_ended = deadline_s.is_finite() && self.settings.effort != Effort::FirstLook;
        if is_open_ended {
            deadline_s - now_s
        } else {
            self.cases.iter().filter(|case| !case.contenders.is_empty()).map(left).sum::<f64>() + warm_up_s
        }
    }

    fn warm_up(&mut self, copies: &[usize], includes: impl Fn(&ActiveCase) -> bool) -> WarmUp {
        let cases: Vec<_> = self.cases.iter().filter(|case| includes(case)).collect();
        WarmUp::new(copies, &cases, self.settings.patience_s, &mut self.random)
    }

    fn probe(&mut self, now_s: f64) -> Option<Action> {
        while let Some(warm_up) = self.warm_ups.front_mut() {
            match warm_up.next(now_s, &self.cases, &self.settings.sizing) {
                WarmUpStep::Probe(job) => {
                    return Some(self.start(job, Running::Probe { in_background: false }));
                }
                WarmUpStep::Rest(seconds) => return Some(Action::Rest(seconds)),
                WarmUpStep::Done => drop(self.warm_ups.pop_front()),
            }
        }
        let is_short = |case: &ActiveCase| case.copies < case.wanted_copies;
        if self.background.is_none() && self.cases.iter().any(is_short) {
            self.background = Some(self.warm_up(&[2, 3], is_short).in_background());
        }
        match self.background.as_mut()?.next(now_s, &self.cases, &self.settings.sizing) {
            WarmUpStep::Probe(job) => return Some(self.start(job, Running::Probe { in_background: true })),
            WarmUpStep::Rest(_) => {}
            WarmUpStep::Done => {
                let warm_up = self.background.take()?;
                self.cases
                    .iter_mut()
                    .filter(|it| warm_up.has_case(it.case))
                    .for_each(|it| it.copies = MOST_COPIES);
            }
        }
        None
    }

    /// Every case gets its first look before any gets more. After that they share the time evenly.
    fn block(&mut self, now_s: f64, report: &mut LiveReport) -> Action {
        let turn =
            |case: &&ActiveCase| (report.cases[case.case].copies.len().min(LOOKS[0]), case.timed_ns as u64);
        let case = self.cases.iter().min_by_key(turn).expect("a case is open");
        let fewest = (0..case.copies).min_by_key(|&copy| case.blocks_on(copy)).expect("a copy is ready");
        let mut copy = fewest;
        if self.settings.live_copies == 1 {
            let blocks = report.cases[case.case].copies.len();
            if case.blocks_on(self.last_copy) < case.blocks_on(fewest) + STINT_BLOCKS.max(blocks / 4) {
                copy = self.last_copy;
            } else {
                self.lose(copy);
                self.last_copy = copy;
                return self.next(now_s, report);
            }
        }
        let (job, block) =
            Block::plan(copy, case, &report.cases[case.case], &self.settings.sizing, &mut self.random);
        self.start(job, Running::Block(block))
    }

    fn start(&mut self, job: Job, running: Running) -> Action {
        (self.last_copy, self.running) = (job.copy, Some(running));
        Action::Run(job)
    }

    /// After a block: lets go of the contenders that need no more, and asks for more copies if some still do.
    fn decide(&mut self, place: usize, blocks: usize, report: &mut LiveReport) {
        let (case, Settings { sizing, effort, live_copies, .. }) = (&self.cases[place], &self.settings);
        let is_spent = |state: &ContenderState| {
            sizing.has_spent(state) && !stopping::is_owed_a_verdict(&report.cases[case.case], &self.rule)
        };
        // The budget never ends a pair before its first look.
        let is_cut = blocks >= LOOKS[0] && case.contenders.iter().any(is_spent);
        if !is_cut && !LOOKS.contains(&blocks) {
            return;
        }
        let (row, worth) = (&report.cases[case.case], Worth::of(case.case, report));
        let mut needed = stopping::needed(case, row, &self.rule, sizing, *effort, worth);
        // Its rivals stop with it, so that those of an open pair always have the same blocks.
        if case.contenders.iter().any(|state| is_spent(state) && needed.contains(&state.contender)) {
            needed.clear();
        }
        let is_undecided =
            |a, b| row.judge(a, b, &self.rule).is_some_and(|it| it.verdict == Verdict::Undecided);
        let is_close = blocks >= CLOSE_AFTER_BLOCKS
            && needed.iter().any(|&a| needed.iter().any(|&b| is_undecided(a, b)));
        if is_close && *live_copies >= MOST_COPIES {
            self.cases[place].wanted_copies = MOST_COPIES;
        }
        self.keep_only(place, &needed, report);
    }

    fn keep_only(&mut self, place: usize, needed: &[usize], report: &mut LiveReport) {
        let (case, sizing) = (&mut self.cases[place], &self.settings.sizing);
        if needed.is_empty() && !case.contenders.is_empty() {
            let (row, worth) = (&report.cases[case.case], Worth::of(case.case, report));
            let usual = stopping::needed(case, row, &self.rule, sizing, Effort::Usual, worth);
            report.cases[case.case].cut_short = !usual.is_empty();
        }
        let contenders: Vec<_> =
            case.contenders.extract_if(.., |it| !needed.contains(&it.contender)).collect();
        if !contenders.is_empty() {
            self.due.push_back(Action::Release { case: case.case, copy: case.last_copy, contenders });
        }
    }

    fn place_of(&self, case: usize) -> usize {
        self.cases.iter().position(|active| active.case == case).expect("jobs are for open cases")
    }
}
