//! Small pieces that all the views share. They erase their types, which keeps the page small.

use js_sys::{Date, JSON};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{File, HtmlElement};

pub fn button(class: &'static str, label: impl Into<String>, on_press: impl Fn() + 'static) -> AnyView {
    erased_button(class, label.into(), Signal::stored(false), Box::new(on_press))
}

pub fn button_unless(
    disabled: impl Fn() -> bool + Send + Sync + 'static,
    class: &'static str,
    label: &str,
    on_press: impl Fn() + 'static,
) -> AnyView {
    erased_button(class, label.into(), Signal::derive(disabled), Box::new(on_press))
}

fn erased_button(
    class: &'static str,
    label: String,
    disabled: Signal<bool>,
    on_press: Box<dyn Fn()>,
) -> AnyView {
    view! { <button type="button" class=class disabled=disabled on:click=move |_| on_press()>{label}</button> }
        .into_any()
}

#[component]
pub fn FileButton(label: &'static str, accept: &'static str, on_pick: Box<dyn Fn(File)>) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    let picked = move |_| {
        let Some(input) = input.get_untracked() else { return };
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            on_pick(file);
        }
        // So that picking the same file again counts as a change.
        input.set_value("");
    };
    let browse = button("", label, move || input.get_untracked().iter().for_each(|input| input.click()));
    view! { {browse} <input type="file" hidden accept=accept node_ref=input on:change=picked /> }.into_any()
}

pub fn memo<T: PartialEq + Send + Sync + 'static>(
    compute: impl Fn() -> T + Send + Sync + 'static,
) -> Memo<T> {
    let compute: Box<dyn Fn() -> T + Send + Sync> = Box::new(compute);
    from_boxed(compute)
}

fn from_boxed<T: PartialEq + Send + Sync + 'static>(compute: Box<dyn Fn() -> T + Send + Sync>) -> Memo<T> {
    Memo::new(move |_| compute())
}

/// Draws again only when `state` gives another value.
pub fn watching<T: Clone + PartialEq + Send + Sync + 'static>(
    state: impl Fn() -> T + Send + Sync + 'static,
    draw: impl Fn(T) -> AnyView + Send + 'static,
) -> AnyView {
    let state = memo(state);
    live(move || {
        let state = state.get();
        untrack(|| draw(state))
    })
}

/// Built when the condition becomes true, and kept while it stays so.
pub fn when(condition: Memo<bool>, draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    live(move || if condition.get() { untrack(&draw) } else { ().into_any() })
}

/// Draws again whenever a signal that it reads changes.
pub fn live(draw: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let draw: Box<dyn Fn() -> AnyView + Send> = Box::new(draw);
    draw.into_any()
}

pub fn block(class: &'static str, children: Vec<AnyView>) -> AnyView {
    view! { <div class=class>{children}</div> }.into_any()
}

pub fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    html::span().class(class).child(text.into()).into_any()
}

pub fn paragraph(class: &'static str, text: impl Into<String>) -> AnyView {
    html::p().class(class).child(text.into()).into_any()
}

pub fn heading(text: impl Into<String>) -> AnyView {
    html::h1().child(text.into()).into_any()
}

pub fn subheading(text: impl Into<String>) -> AnyView {
    html::h2().child(text.into()).into_any()
}

/// From RFC 3339, or from milliseconds since 1970. Empty for anything else.
pub fn local_time(time: &JsValue) -> String {
    let style = JSON::parse(r#"{ "dateStyle": "medium", "timeStyle": "short" }"#).unwrap_or_default();
    let date = Date::new(time);
    if date.get_time().is_nan() { String::new() } else { date.to_locale_string("en-GB", &style).into() }
}

/// Once the page has drawn what the current event changed.
pub fn focus(id: &str) {
    let id = id.to_owned();
    request_animation_frame(move || {
        if let Some(element) = document().get_element_by_id(&id) {
            let _ = element.unchecked_into::<HtmlElement>().focus();
        }
    });
}
