//! "Keep measuring": more blocks for a finished run's open cases.

use std::pin::pin;

use futures_util::future::{Either, select};
use leptos::prelude::*;
use tensormark_report::{Report, RunState};
use tensormark_run::{Goal, Host, changed_modules, pursue};
use tensormark_suite::Plan;
use tensormark_view::words;
use wasm_bindgen_futures::spawn_local;

use super::recorder::Recorder;
use super::saved::RUN_LOCK;
use super::{App, RunPlace};
use crate::browser::BrowserHost;
use crate::browser::lock::Lock;
use crate::browser::store::Store;
use crate::history::Summary;

impl App {
    pub fn can_keep_measuring(self, report: &Report) -> bool {
        report.can_keep_measuring(&window().navigator().user_agent().unwrap_or_default())
    }

    /// Of the run that is shown.
    pub fn keep_measuring(self, summary: Summary, shown: Report) {
        let Some(cancel) = self.begin_job() else { return };
        spawn_local(async move {
            let id = summary.id.clone();
            self.live_runs.write().insert(id.clone(), RunPlace::ThisTab);
            if let Err(why) = self.continue_run(summary, shown, cancel).await {
                self.notices.fail(why);
            }
            self.live_runs.write().remove(&id);
            self.end_job();
            self.list_runs();
        });
    }

    async fn continue_run(
        self,
        summary: Summary,
        shown: Report,
        cancel: impl Future<Output = ()>,
    ) -> Result<(), String> {
        let refusal = |why: String| format!("This run cannot be measured further: {why}.");
        let lock = Lock::request(&format!("{RUN_LOCK}{}", summary.id)).await;
        if lock.is_waiting() {
            return Err(refusal("another tab is measuring it".into()));
        }
        let store = Store::open().await.inspect_err(|why| self.unsaved(why)).ok();
        // Another tab may have added to it since it was opened here.
        let saved = async { store.as_ref()?.run(&summary.id).await.ok()??.1.ok() }.await;
        let saved = saved.filter(|saved| saved.complete && saved.elapsed_s > shown.elapsed_s);
        let earlier = saved.map_or(shown, |saved| saved.abandon());
        let plan = earlier.suite.plan().map_err(|problems| refusal(problems.to_string()))?;
        let host = BrowserHost::open(self.modules.get_untracked()).await;

        let mut cancel = pin!(cancel);
        match select(&mut cancel, pin!(self.require_same_conditions(&plan, &earlier, &host))).await {
            Either::Left(_) => return Ok(()),
            Either::Right((same, _)) => same.map_err(refusal)?,
        }
        let mut recorder =
            Recorder::new(self, store, summary.id, summary.name, plan.cases.len()).continuing();
        let goal = Goal::KeepMeasuring(Box::new(earlier.clone()));
        let attempt =
            pursue(goal, &plan, &host, cancel, |report, progress| recorder.update(report, progress)).await;
        drop(host);
        let stop = attempt.warnings.last().filter(|_| attempt.state() == RunState::Stopped);
        let outcome = stop.map_or(Ok(()), |warning| Err(warning.message.clone()));
        recorder.finish(earlier.continued_by(attempt));
        outcome
    }

    /// Times of other code, or by another clock, would not belong with the report's.
    async fn require_same_conditions(
        self,
        plan: &Plan,
        report: &Report,
        host: &BrowserHost,
    ) -> Result<(), String> {
        let [then, now] = [report.environment.clone(), host.environment()]
            .map(|it| (it.tensormark, it.cores, it.cross_origin_isolated));
        if then != now {
            return Err("it was made on another machine, site or version. Run it again instead".into());
        }
        let changed = changed_modules(plan, report, host).await.map_err(|error| error.to_string())?;
        // So that a file that was picked by mistake is asked for again.
        self.modules.write().retain(|name, _| !changed.contains(name));
        match changed.is_empty() {
            true => Ok(()),
            false => {
                Err(format!("it measured another build of {}. Run it again instead", words::list(&changed)))
            }
        }
    }
}
