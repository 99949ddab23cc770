//! One field of the form, for any key.

use leptos::html;
use leptos::prelude::*;
use tensormark_view::editor::{Control, Node};

use crate::ui::state::App;
use crate::ui::widgets::{FileButton, block, watching};

/// What every kind of control needs.
#[derive(Clone, Copy)]
struct Binding {
    app: App,
    node: StoredValue<Node>,
    value: Memo<String>,
    problem: Memo<Option<String>>,
}

impl Binding {
    fn write(self, text: String) {
        if let Some(edit) = self.node.get_value().typed(text) {
            self.app.editing.edit(&edit);
        }
    }

    fn id(self) -> String {
        self.node.read_value().path.clone()
    }

    fn remark_id(self) -> String {
        self.id() + ":remark"
    }

    fn invalid(self) -> impl Fn() -> String + Send {
        move || self.problem.read().is_some().to_string()
    }

    fn placeholder(self) -> &'static str {
        let field = self.node.read_value().field;
        if field.default.is_empty() { field.placeholder } else { field.default }
    }
}

#[component]
pub fn Field(node: Node, control: Control) -> AnyView {
    let (app, field, node) = (App::get(), node.field, StoredValue::new(node));
    let draft = app.editing.draft;
    let value = Memo::new(move |_| node.read_value().value(&draft.read()));
    let problem = Memo::new(move |_| node.read_value().problem(&draft.read()));
    let binding = Binding { app, node, value, problem };
    let label = || view! { <label for=binding.id()>{field.label}</label> }.into_any();
    let (class, mut parts) = match control {
        Control::Switch => {
            let is_on = Box::new(move || value.get() == "true");
            (
                "field wide",
                vec![checkbox(
                    binding.id(),
                    field.label,
                    is_on,
                    Box::new(move |on| binding.write(on.to_string())),
                )],
            )
        }
        Control::Choices(all) => ("field wide", vec![choices(binding, field.label, all)]),
        Control::Choice(all) => ("field", vec![label(), select(binding, all)]),
        Control::Module => (
            "field wide",
            vec![label(), block("with-button", vec![input(binding, control), picker(binding)])],
        ),
        Control::Shape | Control::Sweep => ("field wide", vec![label(), input(binding, control)]),
        Control::Text => ("field double", vec![label(), input(binding, control)]),
        _ => ("field", vec![label(), input(binding, control)]),
    };
    let remark = move || problem.get().unwrap_or_else(|| field.hint.into());
    let tone = move || if problem.read().is_some() { "remark problem" } else { "remark" };
    parts.push(view! { <p id=binding.remark_id() class=tone aria-live="polite">{remark}</p> }.into_any());
    block(class, parts)
}

fn input(binding: Binding, control: Control) -> AnyView {
    let element = NodeRef::<html::Input>::new();
    Effect::new(move || {
        let value = binding.value.get();
        if let Some(element) = element.get().filter(|element| control.tidied(&element.value()) != value) {
            element.set_value(&value);
        }
    });
    view! {
        <input id=binding.id() node_ref=element placeholder=binding.placeholder()
            autocomplete="off" autocapitalize="off" spellcheck="false"
            aria-invalid=binding.invalid() aria-describedby=binding.remark_id()
            on:input=move |event| binding.write(event_target_value(&event)) />
    }
    .into_any()
}

fn select(binding: Binding, all: &'static [&'static str]) -> AnyView {
    let unset = match binding.placeholder() {
        "" => "choose…".into(),
        placeholder => format!("{placeholder} (default)"),
    };
    // An alias such as `fp16`, or a misspelling, is shown as it is written.
    let unlisted =
        move || Some(binding.value.get()).filter(|value| !value.is_empty() && !all.contains(&value.as_str()));
    let draw = move |unlisted: Option<String>| {
        let names = all.iter().copied().chain(unlisted.as_deref());
        names.map(|name| option(name, name)).collect::<Vec<_>>().into_any()
    };
    let element = NodeRef::<html::Select>::new();
    Effect::new(move || element.get().iter().for_each(|element| element.set_value(&binding.value.read())));
    view! {
        <select id=binding.id() node_ref=element aria-invalid=binding.invalid() aria-describedby=binding.remark_id()
            on:change=move |event| binding.write(event_target_value(&event))>
            {vec![option("", &unset), watching(unlisted, draw)]}
        </select>
    }
    .into_any()
}

pub fn option(value: &str, label: &str) -> AnyView {
    html::option().value(value.to_owned()).child(label.to_owned()).into_any()
}

fn checkbox(id: String, label: &str, is_on: Box<dyn Fn() -> bool + Send>, set: Box<dyn Fn(bool)>) -> AnyView {
    view! {
        <label class="check">
            <input type="checkbox" id=id prop:checked=is_on on:change=move |event| set(event_target_checked(&event)) />
            {label.to_owned()}
        </label>
    }
    .into_any()
}

fn choices(binding: Binding, legend: &'static str, all: &'static [&'static str]) -> AnyView {
    let is_chosen = move |name: &str| {
        binding.value.read().split(", ").any(|chosen| tensormark_suite::same_word(chosen, name))
    };
    let choice = |&name: &&'static str| {
        let set = move |on| {
            let stays = |other: &&str| if *other == name { on } else { untrack(|| is_chosen(other)) };
            binding.write(all.iter().copied().filter(stays).collect::<Vec<_>>().join(", "));
        };
        checkbox(
            format!("{}:{name}", binding.id()),
            &name.replace('_', " "),
            Box::new(move || is_chosen(name)),
            Box::new(set),
        )
    };
    view! { <fieldset class="choices"><legend>{legend}</legend> {all.iter().map(choice).collect::<Vec<_>>()}</fieldset> }.into_any()
}

fn picker(binding: Binding) -> AnyView {
    let pick = move |file: web_sys::File| {
        binding.write(file.name());
        binding.app.pick_module(file.name(), file);
    };
    view! { <FileButton label="Pick" accept=".js" on_pick=Box::new(pick) /> }.into_any()
}
