//! A table of our kernels under `#[wasm_bindgen_bench]`, with its defaults. A second run of the
//! same binary compares itself with the first.
#![cfg(target_arch = "wasm32")]

#[path = "../../../benches/targets/kernels.rs"]
mod kernels;

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use tensormark_engine_candle::Candle;
use tensormark_protocol::Task;
use tensormark_suite::{ContenderSpec, Engine};
use tensormark_worker::{Adapter, Kernel};
use wasm_bindgen_test::{Criterion, wasm_bindgen_bench, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_browser);

/// The first of the tables that `targets verdicts` gives to candle.
const SEED: u64 = 1001;

fn ready<T>(future: impl Future<Output = Result<T, String>>) -> T {
    let Poll::Ready(result) = pin!(future).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("candle never waits")
    };
    result.unwrap()
}

#[wasm_bindgen_bench]
fn table(criterion: &mut Criterion) {
    let contender = ContenderSpec::from(Engine::Candle).resolve().unwrap();
    for case in kernels::table(SEED, Engine::Candle).iter().flat_map(|spec| spec.resolve().unwrap()) {
        let name = case.name.clone();
        let (kernel, _) = ready(Candle::load(&Task { case, contender: contender.clone(), seed: 0 }));
        criterion.bench_function(&name, |bencher| bencher.iter(|| ready(kernel.call())));
    }
}
