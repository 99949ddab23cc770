//! The width that a chart really has.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type ResizeObserver;
    #[wasm_bindgen(constructor)]
    fn new(on_resize: &Closure<dyn Fn()>) -> ResizeObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &ResizeObserver, element: &web_sys::Element);
    #[wasm_bindgen(method)]
    fn disconnect(this: &ResizeObserver);
}

struct Watch {
    observer: ResizeObserver,
    _on_resize: Closure<dyn Fn()>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// An empty element, and its width once it has one. With no height, drawing can never resize it.
pub fn ruler() -> (AnyView, RwSignal<Option<f64>>) {
    let (node, width) = (NodeRef::<Div>::new(), RwSignal::new(None));
    // The effect keeps its last value until the component goes.
    Effect::new(move |_: Option<Option<Watch>>| {
        let element = node.get()?;
        let measured = element.clone();
        let on_resize = Closure::<dyn Fn()>::new(move || {
            if measured.client_width() > 0 {
                width.try_set(Some(f64::from(measured.client_width())));
            }
        });
        let observer = ResizeObserver::new(&on_resize);
        observer.observe(&element);
        Some(Watch { observer, _on_resize: on_resize })
    });
    (view! { <div node_ref=node></div> }.into_any(), width)
}
