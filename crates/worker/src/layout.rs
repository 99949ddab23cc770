//! Varies the two parts of a memory layout that the allocator does not reach.
//!
//! Either would otherwise repeat in every block, and show as a difference between contenders.

use std::future::poll_fn;
use std::hint::black_box;
use std::pin::pin;
use std::task::Poll;

use js_sys::Array;
use js_sys::Math::random;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Reflect)]
    fn apply(function: &mut dyn FnMut(), this: &JsValue, arguments: &Array);
}

/// Blocks of random sizes with holes between them, which move small allocations, and large ones by
/// more than a page. As little as the length of a contender's name would decide those places.
pub(super) fn heap_clutter() -> Vec<Vec<u8>> {
    let largest = [1 << 8; 64].into_iter().chain([1 << 12; 6]).chain([1 << 17; 2]);
    let block = |most: i32| black_box(Vec::with_capacity((random() * f64::from(most)) as usize));
    let mut blocks: Vec<_> = largest.map(block).collect();
    blocks.retain(|_| random() < 0.5);
    blocks
}

/// Runs `work` this many words further down the machine's stack, where kernels spill their vector
/// registers. Wasm cannot move that stack, but the unused arguments of a JavaScript call do.
pub(super) async fn lower_on_stack<T>(words: u32, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        let mut poll = Poll::Pending;
        apply(&mut || poll = work.as_mut().poll(context), &JsValue::NULL, &Array::new_with_length(words));
        poll
    })
    .await
}
