//! Draws the form's tree. Only unfolded rows and one page of each list exist, whatever the suite's size.

use leptos::prelude::*;
use tensormark_view::editor::{Action, Kind, Node, Outline, Table, path};
use tensormark_view::words::counted;

use super::field::Field;
use crate::ui::state::{App, Editing};
use crate::ui::widgets::{
    block, button, button_unless, focus, memo, paragraph, span, subheading, watching, when,
};

const ROWS_PER_PAGE: usize = 20;

#[component]
pub fn Form() -> AnyView {
    let editing = App::get().editing;
    watching(
        move || editing.draft.read().has_form(),
        move |has_form| if has_form { sections(editing) } else { broken(editing) },
    )
}

fn broken(editing: Editing) -> AnyView {
    let first = move || editing.draft.read().problems().first().map(ToString::to_string).unwrap_or_default();
    block(
        "card empty",
        vec![
            subheading("The form cannot show this text"),
            watching(first, |problem| paragraph("note danger", problem)),
            button("", "Fix it in the text", move || editing.as_text.set(true)),
        ],
    )
}

fn sections(editing: Editing) -> AnyView {
    let parts = Node::root().children(&editing.draft.read_untracked());
    let of_kind =
        |is_wanted: fn(Kind) -> bool| parts.iter().filter(move |part| is_wanted(part.field.kind)).cloned();
    let mut lists = of_kind(|kind| matches!(kind, Kind::List(_))).map(|list| {
        if list.field.is_rare {
            rare_list(editing, list)
        } else {
            block("card rows", vec![subheading(list.field.label), node(list)])
        }
    });
    let mut settings = vec![subheading("Settings")];
    settings.push(folded(Node { path: GENERAL.into(), ..Node::root() }, {
        let fields: Vec<_> = of_kind(|kind| matches!(kind, Kind::Control(_))).collect();
        Box::new(move || block("table", vec![block("fields", fields.iter().cloned().map(node).collect())]))
    }));
    settings.extend(of_kind(|kind| matches!(kind, Kind::Table(_))).map(node));
    let cases = lists.next().into_iter().collect();
    let beside = lists.chain([block("card rows", settings)]).collect();
    block(
        "stack",
        vec![
            problem(editing, Node::root()),
            block("form", vec![block("stack", cases), block("stack", beside)]),
        ],
    )
}

/// Folded, and only there if the suite has it.
fn rare_list(editing: Editing, list: Node) -> AnyView {
    let place = list.path.clone();
    when(memo(move || editing.draft.read().has(&place)), move || {
        let (label, rows) = (list.field.label, node(list.clone()));
        view! { <details class="card rows"><summary>{label}</summary>{rows}</details> }.into_any()
    })
}

/// The row that holds the suite's own keys, which have no table to take a path from.
const GENERAL: &str = "general";

fn node(node: Node) -> AnyView {
    match node.field.kind {
        Kind::Control(control) => view! { <Field node control /> }.into_any(),
        Kind::List(_) => list(node),
        Kind::Table(Table::Input | Table::View | Table::Quant) => inline(node),
        Kind::Table(_) => folded(node.clone(), Box::new(move || table(node.clone()))),
    }
}

/// Keyed, so that a field keeps its focus while its siblings come and go.
fn nodes(each: Box<dyn Fn() -> Vec<Node> + Send + Sync>) -> AnyView {
    let each = Memo::new(move |_| each());
    view! { <For each=move || each.get() key=Node::clone children=node /> }.into_any()
}

fn table(table: Node) -> AnyView {
    let editing = App::get().editing;
    let stored = StoredValue::new(table.clone());
    let children = move || stored.read_value().children(&editing.draft.read());
    let shows_rare = RwSignal::new(false);
    // Once shown they stay, or emptying the last one would take it from under the caret.
    Effect::new(move || {
        let is_used = |child: &Node| child.field.is_rare && editing.draft.read().has(&child.path);
        if !shows_rare.get() && children().iter().any(is_used) {
            shows_rare.set(true);
        }
    });
    let visible =
        move || children().into_iter().filter(|child| !child.field.is_rare || shows_rare.get()).collect();
    let show_more = move || {
        shows_rare.set(true);
        untrack(children)
            .iter()
            .filter(|child| child.field.is_rare)
            .take(1)
            .for_each(|child| focus(&child.path));
    };
    let more = when(
        memo(move || !shows_rare.get() && children().iter().any(|child| child.field.is_rare)),
        move || button("quiet", "More options", show_more),
    );
    block(
        "table",
        vec![
            block("fields", vec![nodes(Box::new(visible))]),
            problem(editing, table.clone()),
            block("actions", vec![more, actions(editing, table)]),
        ],
    )
}

fn inline(node: Node) -> AnyView {
    let (id, legend) = (node.path.clone(), node.field.label);
    let legend = (!legend.is_empty()).then(|| view! { <legend>{legend}</legend> });
    view! { <fieldset id=id tabindex="-1">{legend} {table(node)}</fieldset> }.into_any()
}

fn folded(node: Node, body: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    let editing = App::get().editing;
    let (id, node) = (node.path.clone(), StoredValue::new(node));
    let is_open = move || path::is_within(&editing.revealed.read(), &node.read_value().path);
    let toggle = move |_| {
        let place = node.read_value().path.clone();
        editing.revealed.set(if untrack(is_open) { path::split(&place).0.into() } else { place });
    };
    let outline = move || Outline::of(&node.read_value(), &editing.draft.read());
    view! {
        <div class="fold">
            <button type="button" id=id class="fold-head" aria-expanded=move || is_open().to_string() on:click=toggle>
                {watching(outline, summary)}
            </button>
            {when(memo(is_open), body)}
        </div>
    }
    .into_any()
}

fn summary(outline: Outline) -> AnyView {
    let mut parts = vec![span("row-title", outline.title), span("row-detail", outline.detail)];
    let unbroken: Vec<_> = outline.facts.iter().map(|fact| fact.replace(' ', "\u{a0}")).collect();
    parts.push(span("row-facts", unbroken.join(" · ")));
    parts.extend(outline.unsupported.into_iter().map(|line| span("row-unsupported", line)));
    parts.extend(outline.problem.map(|problem| span("row-problem", problem)));
    parts.into_any()
}

fn list(list: Node) -> AnyView {
    let editing = App::get().editing;
    let stored = StoredValue::new(list.clone());
    let count = move || editing.draft.read().count(&stored.read_value().path);
    let asked_page = RwSignal::new(0);
    let page = move || asked_page.get().min(count().saturating_sub(1) / ROWS_PER_PAGE);
    Effect::new(move || {
        if let Some(index) = path::index_in(&editing.revealed.read(), &stored.read_value().path) {
            asked_page.set(index / ROWS_PER_PAGE);
        }
    });
    let items = move || {
        let all = stored.read_value().children(&editing.draft.read());
        all.into_iter().skip(page() * ROWS_PER_PAGE).take(ROWS_PER_PAGE).collect()
    };
    let range = move || {
        format!(
            "{} to {} of {}",
            page() * ROWS_PER_PAGE + 1,
            count().min((page() + 1) * ROWS_PER_PAGE),
            count()
        )
    };
    let pager = move || {
        let is_last = move || (page() + 1) * ROWS_PER_PAGE >= count();
        let parts = vec![
            button_unless(
                move || page() == 0,
                "quiet",
                "Previous",
                move || asked_page.set(untrack(page) - 1),
            ),
            watching(range, |range| span("muted small", range)),
            button_unless(is_last, "quiet", "Next", move || asked_page.set(untrack(page) + 1)),
        ];
        block("cluster list-pages", parts)
    };
    // A row with a problem may be on another page.
    let troubled = move || {
        let (draft, list) = (editing.draft.read(), stored.read_value());
        let rows = draft.problems().iter().filter_map(|problem| path::index_in(&problem.field, &list.path));
        rows.filter(|index| index / ROWS_PER_PAGE != page()).collect::<Vec<_>>()
    };
    let point_out = move |rows: Vec<usize>| {
        let Some(&first) = rows.first() else { return ().into_any() };
        let label = format!("Show {} on other pages", counted(rows.len(), "problem"));
        button("problem-link", label, move || {
            editing.revealed.set(path::item(&stored.read_value().path, first))
        })
    };
    let class = if list.field.kind == Kind::List(Table::Input) { "items inputs" } else { "items" };
    let footer = vec![
        actions(editing, list.clone()),
        watching(troubled, point_out),
        when(memo(move || count() > ROWS_PER_PAGE), pager),
    ];
    view! {
        <div class="list" id=list.path.clone() tabindex="-1" role="group" aria-label=list.field.label>
            {vec![block(class, vec![nodes(Box::new(items))]), problem(editing, list.clone()), block("actions", footer)]}
        </div>
    }
    .into_any()
}

fn actions(editing: Editing, node: Node) -> AnyView {
    let draw = move |action: Action| {
        let class = if action.label.starts_with("Add") { "quiet add" } else { "quiet" };
        button(class, action.label.clone(), move || {
            focus(&action.reveals);
            editing.act(&action);
        })
    };
    watching(
        move || node.actions(&editing.draft.read()),
        move |all| all.into_iter().map(draw).collect::<Vec<_>>().into_any(),
    )
}

fn problem(editing: Editing, node: Node) -> AnyView {
    let draw =
        |problem: Option<String>| problem.map_or(().into_any(), |problem| paragraph("note danger", problem));
    watching(move || node.problem(&editing.draft.read()), draw)
}
