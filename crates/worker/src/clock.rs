//! The clock of a worker or of the page.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;
}

pub fn now_ns() -> f64 {
    now_ms() * 1e6
}

/// The smallest step that the clock is seen to take.
pub fn tick_ns() -> f64 {
    let step = |_| {
        let start = now_ns();
        loop {
            let step = now_ns() - start;
            if step > 0.0 {
                return step;
            }
        }
    };
    (0..12).map(step).fold(f64::INFINITY, f64::min).round().max(1.0)
}
