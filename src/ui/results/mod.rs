//! Everything that shows a report. What to show is worked out in [`tensormark_view::chart`].

mod answer;
mod cases;
mod comparison;
mod details;
mod parts;
mod sections;
mod side_by_side;
mod table;

use std::sync::Arc;

use leptos::prelude::*;
use tensormark_report::{Report, ReportView};
use tensormark_view::chart::listing::{Listing, RowId};

use self::answer::Answer;
use self::cases::Cases;
pub use self::comparison::ComparisonView;
pub use self::parts::PlainTable;
use self::sections::{Environment, Stability, Sweeps, Totals, TradeOffs};
pub use self::side_by_side::SideBySide;
use crate::ui::widgets::memo;

/// The report, and the reader's choices. They last through a run's updates.
#[derive(Clone, Copy)]
struct Reading {
    report: Signal<Arc<Report>>,
    /// Its place in the suite.
    baseline: RwSignal<usize>,
    listing: RwSignal<Listing>,
    page: RwSignal<usize>,
    open: RwSignal<Vec<RowId>>,
}

impl Reading {
    fn list(self, change: impl FnOnce(&mut Listing)) {
        self.listing.update(change);
        self.page.set(0);
    }

    fn with_view<T>(self, read: impl FnOnce(ReportView) -> T) -> T {
        read(ReportView::new(&self.report.get(), self.baseline.get()))
    }

    /// Follows something about the report, and notifies only when that changes.
    fn watch<T: PartialEq + Send + Sync + 'static>(
        self,
        part: impl Fn(ReportView) -> T + Send + Sync + 'static,
    ) -> Memo<T> {
        memo(move || self.with_view(&part))
    }
}

#[component]
pub fn Results(#[prop(into)] report: Signal<Arc<Report>>) -> AnyView {
    let baseline = RwSignal::new(0);
    let reading = Reading {
        report,
        baseline,
        listing: RwSignal::default(),
        page: RwSignal::new(0),
        open: RwSignal::default(),
    };
    let run = memo(move || report.read().started_at.clone());
    let start_afresh = move |_: &String, _: Option<&String>, _: Option<()>| {
        baseline.set(0);
        reading.list(|listing| *listing = Listing::default());
        reading.open.set(Vec::new());
    };
    Effect::watch(move || run.get(), start_afresh, false);

    view! {
        <div class="results stack">
            <Answer reading />
            <Sweeps reading />
            <TradeOffs reading />
            <Cases reading />
            <Totals reading />
            <Stability reading />
            <Environment reading />
        </div>
    }
    .into_any()
}
