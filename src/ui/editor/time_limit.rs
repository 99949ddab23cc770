//! The suite's time limit, beside Run.

use leptos::prelude::*;
use tensormark_view::editor::{Control, Edit};

use crate::ui::state::App;
use crate::ui::widgets::memo;

const PATH: &str = "benchmark.time_limit_s";

#[component]
pub fn TimeLimit() -> AnyView {
    let editing = App::get().editing;
    let typed = StoredValue::new(String::new());
    // What is being typed keeps its spelling, such as `1.` on the way to `1.5`.
    let value = move || {
        let (value, typed) = (editing.draft.read().value(PATH), typed.get_value());
        let is_typed = value.parse::<f64>().is_ok_and(|seconds| typed.trim().parse() == Ok(seconds));
        if is_typed { typed } else { value }
    };
    let edit = move |event| {
        typed.set_value(event_target_value(&event));
        editing.edit(&Edit::Type { path: PATH.into(), control: Control::Number, text: typed.get_value() });
    };
    let problem = memo(move || {
        let is_bad = editing.draft.read().problems().iter().any(|problem| problem.field == PATH);
        is_bad.then(|| format!("Write seconds, above 0 and at most {}", tensormark_suite::limits::TIMEOUT_S))
    });
    view! {
        <label class="time-limit">
            "Time limit, s"
            <input id="time-limit" inputmode="decimal" placeholder="none" autocomplete="off"
                aria-invalid=move || problem.read().is_some().to_string()
                disabled=move || !editing.draft.read().has_form() prop:value=value on:input=edit />
            <span class="problem" role="status">{problem}</span>
        </label>
    }
    .into_any()
}
