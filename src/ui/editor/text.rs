//! The suite as text, with line numbers and a list of its problems.

use leptos::html;
use leptos::prelude::*;
use tensormark_suite::{Position, Problem};

use crate::browser::url_of;
use crate::ui::state::App;
use crate::ui::widgets::{block, button, watching};

const SCHEMA: &str = "suite.schema.json";
const MOST_LISTED: usize = 10;

#[component]
pub fn TextEditor() -> AnyView {
    let editing = App::get().editing;
    let draft = editing.draft;
    let (area, gutter) = (NodeRef::<html::Textarea>::new(), NodeRef::<html::Pre>::new());
    Effect::new(move || {
        let draft = draft.read();
        // Setting the same text would move the caret.
        if let Some(area) = area.get().filter(|area| area.value() != draft.text()) {
            area.set_value(draft.text());
        }
    });
    let follow = move |_| {
        if let (Some(area), Some(gutter)) = (area.get_untracked(), gutter.get_untracked()) {
            gutter.set_scroll_top(area.scroll_top());
        }
    };
    let lines = Memo::new(move |_| draft.read().text().split('\n').count());
    let numbers = move || (1..=lines.get()).map(|line| line.to_string() + "\n").collect::<String>();

    let go_to = move |position: Position| {
        let Some(area) = area.get_untracked() else { return };
        let offset = utf16_offset(draft.read_untracked().text(), position);
        let _ = area.set_selection_range(offset, offset + 1).and(area.focus());
        let line_height = area.scroll_height() as f64 / lines.get_untracked() as f64;
        area.set_scroll_top((line_height * (position.line as f64 - 4.0)) as i32);
    };
    let entry = move |problem: Problem| {
        button("problem-link", problem.to_string(), move || problem.position.into_iter().for_each(go_to))
    };
    let listed = move || draft.read().problems().iter().take(MOST_LISTED).cloned().collect::<Vec<_>>();
    view! {
        <div class="card stack">
            <div class="source">
                <pre aria-hidden="true" node_ref=gutter>{numbers}</pre>
                <textarea id="text" node_ref=area aria-label="The suite, as TOML or JSON" aria-describedby="text-problems"
                    aria-invalid=move || draft.read().plan().is_none().to_string()
                    wrap="off" spellcheck="false" autocapitalize="off" autocomplete="off"
                    on:scroll=follow on:input=move |event| editing.type_text(event_target_value(&event))></textarea>
            </div>
            <div id="text-problems" aria-live="polite">
                {watching(listed, move |problems| block("problems", problems.into_iter().map(entry).collect()))}
            </div>
            <p class="muted small">
                "TOML or JSON. For completion in your own editor, use the "
                <a href=url_of(SCHEMA).ok() download=SCHEMA>"JSON Schema"</a> "."
            </p>
        </div>
    }
    .into_any()
}

/// A text area counts in UTF-16 units.
fn utf16_offset(text: &str, Position { line, column }: Position) -> u32 {
    let mut lines = text.split_inclusive('\n');
    let above: usize = lines.by_ref().take(line - 1).map(|line| line.encode_utf16().count()).sum();
    let before: usize = lines.next().unwrap_or("").chars().take(column - 1).map(char::len_utf16).sum();
    (above + before) as u32
}
